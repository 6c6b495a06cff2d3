// Uses the page where things go wrong, in a real browser: recovery.ts CHROMIUM LINK_WITH_MODEL LINK_WITHOUT SESSION
// SESSION waits for an answer, and belongs to a terminal's model.

import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const [executablePath, link, keyless, session] = process.argv.slice(2) as [string, string, string, string];
const browser = await chromium.launch({ executablePath });
try {
  const context = await browser.newContext({ viewport: { width: 390, height: 700 } });
  const page = await context.newPage();
  const button = (name: string) => page.getByRole("button", { name });

  // A server with no model says so, and leaves a terminal's run with the model that it has.
  await page.goto(keyless);
  await page.locator("#start", { hasText: "This server has no model" }).waitFor();
  await page.locator("#waiting a").click();
  await page.locator("[value=a]").check();
  await page.locator(".question .primary").click();
  await page.locator("#no-model", { hasText: `ponder resume ${session}` }).waitFor();
  assert.match(await page.locator("#heading").innerText(), /openai\/scripted[\s\S]*interrupted/);

  // A server with a model resumes it, within a budget.
  await page.goto(link);
  await page.goto(new URL(`/sessions/${session}`, link).href);
  await page.getByLabel("Token budget").fill("9000");
  await button("Resume").click();
  await page.locator("#heading .completed").waitFor();

  // On a phone a thought's panel comes into view. Its open section and the zoom survive an update.
  await page.getByRole("link", { name: "In the graph" }).click();
  await page.locator("#side:focus").waitFor();
  const panel = await page.locator("#side").boundingBox();
  assert(panel && panel.y < 700 && panel.y + panel.height > 0, "the panel is off the screen");
  await button("Zoom in").click();
  await page.locator(".run .how summary").click();
  const token = new URL(link).searchParams.get("token");
  await fetch(new URL("/v1/sessions", link), {
    method: "POST",
    headers: { Authorization: `Bearer ${token}` },
    body: JSON.stringify({ protocol: "socratic", input: "Why?", session, max_tokens: 1 }),
  });
  await page.locator("#heading .failed").waitFor();
  const scale = await page.locator("svg.thoughts").evaluate((svg) => {
    return Number(svg.getAttribute("width")) / Number(svg.getAttribute("viewBox")?.split(" ")[2]);
  });
  assert.equal(scale, 1.25);
  assert.equal(await page.locator("#run-1 .how[open], #thought_1.selected").count(), 2);

  // That run has spent its budget. The advice names the page's field, and the run can be cancelled.
  assert.match(await page.locator("#open .warning").innerText(), /higher token budget/);
  page.once("dialog", (dialog) => dialog.accept());
  await button("Cancel").click();
  await page.locator("#heading .cancelled").waitFor();
} finally {
  await browser.close();
}
