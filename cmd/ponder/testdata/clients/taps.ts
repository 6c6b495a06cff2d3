// Taps twice on a phone, on a waiting row and on the last question before a confirming Gate: taps.ts CHROMIUM LINK

import assert from "node:assert/strict";
import type { Locator } from "playwright-core";
import { address, api, box, browse, onScreen, phone } from "./chromium.js";

await browse(phone, async (page) => {
  const { session } = await api("/v1/sessions?wait=25", { protocol: "think", input: "Do S0a S1a S1b S3a" });
  await api(`/v1/sessions/${session}/questions/question_1?wait=25`, { option: "approve" });

  // The page's timers run only when the test says, so the delays are exact however slow the machine is.
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(3_600_000);
  let posts = 0;
  page.on("request", (request) => request.method() === "POST" && posts++);
  // A finger lands on a place, whether or not what is there is ready for it.
  const tap = async (element: Locator) => {
    const { x, y, width, height } = await box(element);
    await page.touchscreen.tap(x + width / 2, y + height / 2);
  };

  // The first tap opens a Gate from the list, and its twin lands on the answer that refuses it.
  const gated = await api("/v1/sessions?wait=25", { protocol: "think", input: "Drop S0a" });
  await page.goto(address("/"));
  await tap(page.locator("#waiting a", { hasText: "needs approval" }));
  await page.waitForURL(`**/${gated.session}`);
  for (const step of [350, 350]) {
    await page.clock.runFor(step);
    await tap(page.locator("[value=reconsider]"));
  }
  assert.equal((await api(`/v1/sessions/${gated.session}`)).status, "waiting");
  assert.equal(posts, 0, "a page that has just loaded took a tap");

  await page.goto(address(`/sessions/${session}`));
  await page.clock.runFor(800);
  await page.locator("#question_2 [value=a]").check();
  await page.locator("#question_3 [value=a]").check();
  await page.locator("#question_4 [value=skip]").check();

  // The second tap comes while the first is on its way.
  let deliver = () => {};
  const delivered = new Promise<void>((resolve) => (deliver = resolve));
  await page.route("**/answer", async (route) => {
    await delivered;
    await route.continue();
  });
  const answer = page.locator(".question .primary");
  await answer.scrollIntoViewIfNeeded();
  await tap(answer);
  await page.clock.runFor(200);
  await tap(answer);
  deliver();

  // Or it comes when the Gate has just taken that form's place.
  const read = page.getByLabel("I have read");
  const approve = page.locator("[value=approve]");
  await approve.waitFor();
  await page.waitForFunction(() => scrollY === 0);
  assert(await onScreen(approve), "the Gate is off the screen");
  await page.clock.runFor(200);
  await tap(read);
  await tap(approve);
  assert(!(await read.isChecked()), "a form that has just appeared took a tap");

  // Once it has been there for a moment, it takes both taps.
  await page.clock.runFor(800);
  assert.equal(posts, 1);
  assert.equal((await api(`/v1/sessions/${session}`)).question.kind, "confirm");
  await tap(read);
  await tap(approve);
  await page.locator("#heading .completed").waitFor();
  assert.equal(posts, 2);
});
