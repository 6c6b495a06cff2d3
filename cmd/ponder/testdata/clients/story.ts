// Reads the demo and a hook's Gate as a new user would: story.ts CHROMIUM LINK READ_TOKEN

import assert from "node:assert/strict";
import { address, api, args, ask, browse, onScreen, phone } from "./chromium.js";

await browse({ viewport: { width: 1200, height: 780 }, permissions: ["clipboard-read", "clipboard-write"] }, async (page) => {
  const button = (name: string) => page.getByRole("button", { name });

  // A search shows the text that it found.
  await page.getByRole("searchbox").fill("synctest");
  await button("Filter").click();
  await page.locator("#list q", { hasText: "synctest" }).click();

  // The first screen says what was asked, what was decided, by whom, and whether the change met it.
  for (const words of ["don't touch go.mod.", `Compact, like "1h 5m"`, "Decided by the user", "may be stale", "5 of 5"]) {
    assert(await onScreen(page.getByText(words).filter({ visible: true }).first()), `“${words}” is not on the first screen`);
  }
  const demo = page.url();
  await page.getByText("The decision record").click();
  await button("Copy").click();
  await button("Copied").waitFor();
  assert.match(await page.evaluate<string>("navigator.clipboard.readText()"), /1h 5m/);

  // The graph goes to the run that is picked in the index.
  await page.locator("#index a").last().click();
  assert(await page.locator("#viewport").evaluate((viewport) => viewport.scrollTop > 0));

  // A fork answers differently, goes on with the server's model, and is compared with the demo, even on a phone.
  await page.getByText("What if an answer had been different?").click();
  await button("Answer this differently").first().click();
  await page.waitForURL((url) => !url.href.startsWith(demo));
  const fork = page.url();
  for (const question of await page.locator(".question [value=b]").all()) await question.check();
  await page.locator(".question .primary").click();
  await button("Resume with this server's model").click();
  await page.locator("#heading .completed").waitFor();
  assert.match(await page.locator("#fork").innerText(), /Compact, like "1h 5m"\s+Words, like/);
  await page.setViewportSize(phone.viewport);
  await page.getByText("What only one of them has").click();
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), phone.viewport.width);

  // Each links to the other at the fork point.
  await page.locator("#parent").click();
  await page.locator("#past").waitFor();
  await page.locator("#forks p", { hasText: "Which style" }).getByRole("link").first().click();
  await page.waitForURL(fork);

  // A hook's Gate arrives on the first page, and shows its command.
  await page.goto(address("/"));
  ask("ask at a hook");
  await page.locator("#waiting a", { hasText: "needs approval" }).click();
  assert.equal(await page.locator(".question .command").innerText(), "$ git reset --hard");
  const gate = page.url();

  // A reader of Korean is told in Korean that an answer is empty. With the read token nothing can be approved.
  const { session } = await api("/v1/sessions?wait=25", { protocol: "think", input: "Do S1a" });
  await page.setExtraHTTPHeaders({ "Accept-Language": "ko-KR" });
  await page.goto(address(`/sessions/${session}`));
  await button("답하기").click();
  assert.equal(await page.locator("#trouble:visible p").innerText(), "선택지를 고르거나 직접 답을 입력하세요.");
  await page.goto(`${gate}?token=${args[0]}`);
  await page.getByText("읽기 전용").waitFor();
  assert(await button("Approve").isDisabled());
});
