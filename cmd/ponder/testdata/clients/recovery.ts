// Uses the page where things go wrong, in a real browser: recovery.ts CHROMIUM LINK_WITH_MODEL LINK_WITHOUT SESSION
// SESSION waits for an answer, and belongs to a terminal's model.

import assert from "node:assert/strict";
import { address, api, args, ask, browse, onScreen, phone } from "./chromium.js";

const [keyless, session] = args as [string, string];
await browse(phone, async (page) => {
  const button = (name: string) => page.getByRole("button", { name });

  // A server with no model says so, and leaves a terminal's run with the model that it has.
  await page.goto(keyless);
  await page.locator("#start", { hasText: "This server has no model" }).waitFor();
  await page.locator("#waiting a").click();
  await page.locator("[value=a]").check();
  await page.locator(".question .primary").click();
  await page.locator("#no-model", { hasText: `ponder resume ${session}` }).waitFor();
  assert.match(await page.locator("#heading").innerText(), /openai\/scripted[\s\S]*interrupted/);

  await page.getByRole("link", { name: "Ponder" }).click();
  await page.locator("#waiting a", { hasText: "needs a model" }).waitFor();

  // A server with a model resumes it, within a budget.
  await page.goto(address(`/sessions/${session}`));
  await page.getByLabel("Token budget").fill("9000");
  await button("Resume").click();
  await page.locator("#heading .completed").waitFor();

  // On a phone a thought's panel comes into view. Its open section and the zoom survive an update.
  await page.getByRole("link", { name: "In the graph" }).click();
  await page.locator("#side:focus").waitFor();
  assert(await onScreen(page.locator("#side .prose")), "the panel is off the screen");
  await button("Zoom in").click();
  await page.locator(".run .how summary").click();
  await api("/v1/sessions", { protocol: "socratic", input: "Why?", session, max_tokens: 1 });
  await page.locator("#heading .failed").waitFor();
  const scale = await page.locator("svg.thoughts").evaluate((svg) => {
    return Number(svg.getAttribute("width")) / Number(svg.getAttribute("viewBox")?.split(" ")[2]);
  });
  assert.equal(scale, 1.25);
  assert.equal(await page.locator("#run-1 .how[open], #thought_1.selected").count(), 2);

  // That run has spent its budget. The advice names the page's field, and the run can be cancelled.
  assert.match(await page.locator("#open .warning").innerText(), /higher token budget/);
  assert.doesNotMatch(await page.locator("#runs").innerText(), /--max-tokens/);
  assert.equal(await page.getByLabel("Token budget").inputValue(), "240");
  page.once("dialog", (dialog) => dialog.accept());
  await button("Cancel").click();
  await page.locator("#heading .cancelled").waitFor();

  // A terminal's model hangs, and the page counts the time. Then the terminal dies, and the page offers to go on.
  await page.goto(address("/"));
  ask("start a run that hangs");
  await page.getByRole("link", { name: "Does it hang?" }).click();
  await page.locator("#heading time", { hasText: /^\d+:\d\d$/ }).waitFor();
  ask("kill its terminal");
  await page.locator("#heading .interrupted").waitFor();
  await button("Resume").click();
  await page.locator("#heading .completed").waitFor();

  // The server stops, which shows however far down the reader is. It comes back with a new token.
  await page.locator("#viewport").scrollIntoViewIfNeeded();
  ask("stop the server");
  await page.getByText("Not live").waitFor();
  assert(await onScreen(page.getByText("Not live")));
  await button("Fork here").click();
  await page.locator("#trouble", { hasText: "The server did not answer" }).waitFor();
  ask("start the server again");
  await page.locator("#trouble", { hasText: "no longer signed in" }).waitFor();
  await page.reload();
  await page.getByText("Your sign-in has ended").waitFor();
});
