// Uses the web page in a real browser: browser.ts CHROMIUM LINK

import assert from "node:assert/strict";
import { address, api, ask, browse, link, token } from "./chromium.js";

await browse({}, async (page) => {
  const complaints: string[] = [];
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("request", (request) => new URL(request.url()).origin === new URL(link).origin || complaints.push(request.url()));
  const button = (name: string) => page.getByRole("button", { name });

  await page.goto(link);
  assert(!page.url().includes("token"), "the token stays in the address bar");

  // The run is still in its first step when the page opens, so all that follows arrives live.
  const markup = `<img src=/x onerror="alert(1)"> [a](/y) ![b](/z) <script>alert(2)</script>`;
  await page.getByLabel("Input").fill(`${markup} 주문 S0a S1b S3a`);
  // Both clicks come before the server hears of the first. The same form, sent again, joins the same run.
  let clicked = () => {};
  const bothClicks = new Promise<void>((resolve) => (clicked = resolve));
  const starts: string[] = [];
  await page.route("**/sessions", async (route) => {
    starts.push(route.request().postData() ?? "");
    await bothClicks;
    await route.continue();
  });
  await button("Start").dblclick();
  clicked();
  await page.locator("li.working").waitFor();
  await page.unroute("**/sessions");
  assert.equal(starts.length, 1);
  const headers = { Origin: new URL(link).origin, "Content-Type": "application/x-www-form-urlencoded" };
  assert((await page.request.post(address("/sessions"), { headers, data: starts[0] })).ok());
  assert.equal((await api("/v1/sessions")).length, 1);
  ask("release the model");
  const settled = (question: string) => page.locator(`#form-${question}:not([inert])`).waitFor();
  const approve = async (question: string) => {
    await settled(question);
    await page.getByLabel("I have read").check();
    await button("Approve").click();
  };
  await page.locator("#question_1 .item", { hasText: /^irreversible \(S0a\): / }).waitFor();
  await approve("question_1");

  // A round is one form. What was typed and picked survives the slider, and is not stored beside an option.
  await settled("question_3");
  await page.locator("#text-question_2").fill("삼 년");
  await page.locator("#text-question_3").fill("half a sente");
  await page.locator("#slider").press("Home");
  await page.locator("#moment", { hasText: /^1 / }).waitFor();
  await page.getByRole("link", { name: "Back to now" }).click();
  await settled("question_3");
  assert.equal(await page.locator("#text-question_2").inputValue(), "삼 년");
  assert(await page.locator("#question_2 [value=words]").isChecked());
  await page.locator("#question_3 [value=b]").check();
  await page.locator(".question .primary").click();

  // A tap on Approve alone approves nothing, however it comes.
  await settled("question_4");
  await button("Approve").click();
  await page.locator("#trouble", { hasText: "first tick" }).waitFor();
  await approve("question_4");
  await page.locator("#heading .completed").waitFor();
  const agreed = await page.locator("#contract .terms").innerText();
  assert.match(agreed, /삼 년\s+lasting Decided by the user\.\n[\s\S]*that/);
  assert(!agreed.includes("half a"));
  complaints.length = 0; // The browser logs that refusal.

  await page.locator("#thought_1").click();
  assert((await page.locator("#side .prose").innerText()).startsWith(markup));
  assert((await page.locator("#heading h1").innerText()).includes(markup));
  assert.equal(await page.locator("main img, main script, .report a").count(), 0);
  await page.locator("#thought_2").focus();
  await page.keyboard.press("Enter");
  await page.locator("#side:focus[data-thought=thought_2]").waitFor();
  await page.getByText("The prompt").click();
  await page.locator("pre", { hasText: "You are the questioner" }).waitFor();
  await page.locator("#side").getByRole("link", { name: "event 3" }).click();
  await page.locator("#moment", { hasText: /^3 / }).waitFor();
  await page.goBack();
  await page.locator("#moment", { hasText: "run.completed" }).waitFor();
  assert(await page.locator("pre", { hasText: "You are the questioner" }).isVisible(), "an update closed a section");
  await page.keyboard.press("Escape");
  await page.locator("#thought_2:focus").waitFor();

  const width = async () => Number(await page.locator("svg.thoughts").getAttribute("width"));
  const fitted = await width();
  await button("Zoom in").click();
  assert((await width()) > fitted);

  // Scrub back to the Gate, fork there, and refuse it this time.
  const parent = new URL(page.url()).pathname;
  await page.locator("#slider").focus();
  for (const key of ["Home", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowRight"]) await page.keyboard.press(key);
  await page.locator("#moment", { hasText: /^5 .*question.asked/ }).waitFor();
  assert.equal(await page.locator(".thought").count(), 4);
  assert(await button("Approve").isDisabled());
  await button("Fork here").click();
  await page.waitForURL((url) => url.pathname !== parent);
  await button("Reconsider").click();
  await page.locator("#heading .halted").waitFor();
  assert.match(await page.locator("#fork").innerText(), /Approve\s+Reconsider/);

  for (const [protocol, shown, count] of [["socratic", ".chart > svg polyline", 6], ["unstuck", ".personas article", 5]] as const) {
    await page.goto(address("/"));
    await page.locator(`[value=${protocol}]`).check();
    await page.getByLabel("Input").fill("Why?");
    await button("Start").click();
    await page.locator("#heading .completed").waitFor();
    assert.equal(await page.locator(shown).count(), count);
  }
  assert.match(await page.locator(".personas .dropped").innerText(), /hacker/);
  await page.setViewportSize({ width: 375, height: 700 });
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 375);

  await page.goto(address("/?q=주문"));
  assert.equal(await page.locator(".sessions a").count(), 2);
  assert.equal(await page.locator(".sessions .halted").count(), 1);
  assert.deepEqual(complaints, []);

  // What waits comes first. Of two tabs that answer, the loser is told which answer stands, and keeps its words.
  await page.goto(address("/"));
  await page.getByLabel("Input").fill("Do S1a");
  await button("Start").click();
  await settled("question_1");
  const other = await page.context().newPage();
  await other.goto(address("/"));
  await other.route("**/v1/events*", (route) => route.abort());
  await other.locator("#waiting a").click();
  await other.getByText("Not live").waitFor();
  await other.getByLabel("Your own words").fill("too late");
  const live = await page.context().newPage();
  await live.goto(page.url());
  await live.getByLabel("Your own words").fill("still typing");
  await page.locator("[value=a]").check();
  await page.locator(".question .primary").click();
  await page.locator("#heading .completed").waitFor();
  await other.locator(".question .primary").click();
  await other.locator("#trouble", { hasText: /stands: this[\s\S]*too late/ }).waitFor();
  await live.locator("#trouble", { hasText: /stands: this[\s\S]*still typing/ }).waitFor();

  // Signing out, a wrong token, and a right one with spaces round it on a deep link.
  await button("Sign out").click();
  await page.locator("#signin").waitFor();
  await page.goto(address(`${parent}?at=3`));
  await page.locator("#token").fill("wrong");
  await button("Sign in").click();
  await page.getByText("not this server's").waitFor();
  await page.locator("#token").fill(` ${token} `);
  await button("Sign in").click();
  await page.locator("#moment", { hasText: /^3 / }).waitFor();
  await page.goto(address("/sesions"));
  await page.getByText("There is no page").waitFor();
  await page.goto(address("/sessions/nope"));
  await page.getByText("There is no such session").waitFor();
});
