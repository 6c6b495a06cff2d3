// Reviews a change while it is verified again and again: review.ts CHROMIUM LINK LINK_WITHOUT_REPOSITORY SESSION

import assert from "node:assert/strict";
import { address, args, browse, phone, request } from "./chromium.js";

const [outside, session] = args as [string, string];
await browse({ viewport: { width: 1200, height: 800 } }, async (page) => {
  const review = page.locator("#review");
  const clause = (id: string) => page.locator(`[id="clause-${id}"]`);
  const outcome = (words: string) => page.locator(".outcome").getByText(words, { exact: true }).waitFor();
  const assertNoFit = async () => assert.equal(await page.locator(".fits").count(), 0);
  await page.goto(address(`/sessions/${session}`));
  await page.locator("#contract", { hasText: "Not verified yet" }).waitFor();

  // Each clause has its choice, its verdict, its basis, and its evidence among the lines of the diff.
  await request("verify a wrong change");
  await outcome("does not fit");
  await assertNoFit();
  const header = await review.locator("header").innerText();
  assert.match(header, /the contract of run 1 \(docs\/decisions\/0002-.*\.md\)[\s\S]*openai\/scripted.*independent/);
  assert(await review.locator("header time[datetime]").isVisible());
  assert.match(await clause("D1").innerText(), /broken\s+argued[\s\S]*Chosen for\s+quick\s+Turned down\s+that — safe/);
  assert.equal(await clause("D1").locator("figcaption").innerText(), "retry.go:4");
  assert.match(await clause("D1").locator(".cited.added").innerText(), /^4\s+\+\s+\/\/ <img src=x> breaks D1$/);
  assert.match(await clause("D1").locator(".removed").innerText(), /const tries = 1/);
  assert.match(await clause("boundary").innerText(), /by comparing files[\s\S]*go\.mod:1[\s\S]*module renamed/);
  assert.match(await clause("0001/D1").innerText(), /applies to retry\.go[\s\S]*sh test\.sh failed with exit code 1\.\s+<b>too few/);
  assert.match(await review.locator(".notes").innerText(), /retry_test\.go.*a test is deleted/);
  await page.getByText("The whole change").click();
  assert.match(await page.locator("#change .cited", { hasText: "breaks D1" }).locator(".cites").innerText(), /D1/);
  assert.equal(await page.locator("main img, .ran pre b").count(), 0);
  await page.setViewportSize(phone.viewport);
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), phone.viewport.width);

  // A fit is green only while it is the latest verdict. Here the next is about the very same code.
  await request("verify a right change");
  await outcome("fits");
  await page.locator("#heading .fits").waitFor();
  await request("verify it again");
  await page.locator("#index li:nth-child(4) .fits").waitFor();
  await page.locator("#index li:nth-child(3) a").click();
  await outcome("stale");
  assert.match(await review.locator("header").innerText(), /A later verification has replaced it.*given: fits/);
  assert.equal(await page.locator("#review .met, #heading .fits").count(), 0);
  await review.getByRole("link", { name: "See that one" }).click();
  await outcome("fits");

  // A server that cannot read the repository says what the verdict was for, and shows no fit.
  const other = await page.context().newPage();
  await other.goto(outside);
  await other.goto(new URL(`/sessions/${session}`, outside).href);
  assert.match(await other.locator("#review header").innerText(), /may be stale[\s\S]*--workspace[\s\S]*\(main\).* commit \w{12}/i);
  assert.equal(await other.locator(".fits, .met").count(), 0);
  await other.getByRole("link", { name: "In force" }).click();
  await other.getByText("This server has no repository").waitFor();
  await other.close();

  // An edit of the code is no event, and still ends the fit on a page that is open.
  await page.goto(address(`/sessions/${session}`));
  await request("edit the code");
  await outcome("stale");
  assert.match(await review.locator("header").innerText(), /the code has changed/);
  await assertNoFit();

  // An edited contract is no plain fit, before it is accepted or after. Nor is a diff that the caller supplied.
  await request("verify a supplied diff");
  await outcome("only the supplied diff fits");
  await assertNoFit();
  await request("weaken the contract and verify");
  await outcome("not proven");
  assert.match(await review.locator(".edits").innerText(), /nobody has accepted[\s\S]*D1 was “.*this.*”, and is now “.*anything/);
  await request("accept the edit");
  await outcome("fits only as edited");
  await clause("D1").locator(".pill.edited").waitFor();
  await assertNoFit();

  // What is in force is listed by path, with each record and what an amendment has superseded.
  await page.getByRole("link", { name: "In force" }).click();
  const path = (name: string) => page.locator(".path", { has: page.getByRole("heading", { name, exact: true }) });
  assert.match(await path("retry.go").innerText(), /0001\/D1\s+Try <b>three<\/b> times[\s\S]*0001-retry\.md\s+Check\s+sh test\.sh/);
  assert.match(await path("api/**").innerText(), /0001\/D2[\s\S]*must not change/);
  assert.doesNotMatch(await page.locator("#in-force").innerText(), /Only for now/);
  assert.match(await page.locator("#skipped").innerText(), /0000-old\.md withdrawn/);
  await request("amend a clause");
  await path("retry.go").getByText("Try five times").waitFor();
  assert.match(await path("retry.go").innerText(), /Superseded\s+Try <b>three<\/b> times\.\s+.*The gateway is slow/);
  await page.getByRole("searchbox").fill("api/v1/orders.go");
  await page.getByRole("button", { name: "Filter" }).click();
  await page.waitForURL(/path=/);
  assert.deepEqual(await page.locator(".path h2").allInnerTexts(), ["api/**"]);

  // A contract that was drawn out of prose shows the words behind each clause.
  await request("adopt a plan");
  await page.goto(address("/sessions/last"));
  assert.match(await page.locator("main").innerText(), /C1[\s\S]*Drawn by a model from “It must wait between tries\.”/);
});
