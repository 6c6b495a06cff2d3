// Reads the graph while an agent adds thoughts, past the 250 that a page draws: updates.ts CHROMIUM LINK

import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { address, box, browse, token } from "./chromium.js";

const agent = new Client({ name: "agent", version: "1" });
const requestInit = { headers: { Authorization: `Bearer ${token}` } };
await agent.connect(new StreamableHTTPClientTransport(new URL(address("/mcp")), { requestInit }));
let session: string | undefined;
let total = 0;

/** Adds thoughts, three at a time, until there are at least so many. */
async function thinkUpTo(wanted: number) {
  while (total < wanted) {
    const dialectic = { thesis: `thesis ${total}`, antithesis: `antithesis ${total}`, synthesis: `synthesis ${total}` };
    const { content: [first], isError } = await agent.callTool({ name: "think", arguments: { session, dialectic } });
    assert(first.type === "text" && !isError, JSON.stringify(first));
    ({ session, total_thoughts: total } = JSON.parse(first.text));
  }
}

await browse({ viewport: { width: 1200, height: 800 } }, async (page) => {
  await thinkUpTo(3);
  await page.goto(address(`/sessions/${session}?thought=thought_2`));
  const viewport = page.locator("#viewport");
  const thought = (number: number) => page.locator(`#thought_${number}`);
  const grow = async (wanted: number) => {
    await thinkUpTo(wanted);
    await page.locator("#part", { hasText: `/ ${total}` }).or(thought(total)).first().waitFor();
  };
  const place = async (number: number) => {
    const { x, y, width } = await box(thought(number)); // These are on the screen, and not within the graph.
    return { x, y, width };
  };
  const assertStill = async (number: number, update: () => Promise<void>) => {
    const before = await place(number);
    await update();
    const after = await place(number);
    const moved = Math.hypot(after.x - before.x, after.y - before.y, after.width - before.width);
    assert(moved < 2, `thought ${number} went from ${JSON.stringify(before)} to ${JSON.stringify(after)}`);
  };

  // The list above the graph grows with each thought. That moves neither a selected thought nor the graph on the screen.
  const listHeight = async () => (await box(page.locator("#runs"))).height;
  const short = await listHeight();
  await page.locator("#thought_2.selected").waitFor();
  await assertStill(2, () => grow(33));
  assert((await listHeight()) > short + 100, "the list has not grown, so this shows nothing");

  // Nor does the slider, as it moves forward.
  await page.goto(address(`/sessions/${session}?at=1`));
  await page.locator("#slider").focus();
  await viewport.scrollIntoViewIfNeeded();
  const top = (await box(viewport)).y;
  await page.keyboard.press("End");
  await thought(33).waitFor();
  assert(Math.abs((await box(viewport)).y - top) < 2, "the slider has moved the graph");

  await thinkUpTo(246);
  await page.goto(address(`/sessions/${session}`));

  // With nothing selected the page draws the latest thoughts. What is in the middle stays there, and keeps its focus.
  await page.getByRole("button", { name: "Zoom in" }).click();
  await thought(120).evaluate((card) => card.scrollIntoView({ block: "center", inline: "center" }));
  await thought(120).focus();
  await assertStill(120, () => grow(258));
  assert.equal(await thought(1).count(), 0);
  assert.equal(await page.locator("#thought_120:focus").count(), 1);

  // An update between the press and the release does not lose the click.
  await thought(120).hover();
  await page.mouse.down();
  await grow(261);
  await page.mouse.up();
  await page.locator("#side[data-thought=thought_120]").waitFor();

  // A selected thought stays, though it would be the next to go from the latest 250.
  await thought(14).click();
  await page.locator("#side[data-thought=thought_14]").waitFor();
  await assertStill(14, () => grow(291));
  await page.keyboard.press("Escape");
  await page.locator("#thought_14:focus").waitFor();

  // Newest follows the agent, until the reader moves the graph.
  await grow(300);
  await page.getByRole("link", { name: "Newest" }).click();
  for (const wanted of [300, 306]) {
    await thinkUpTo(wanted);
    await page.locator(`#thought_${total}.selected`).waitFor();
    const [{ y }, view] = [await place(total), await box(viewport)];
    assert(y > view.y && y < view.y + view.height, "the newest thought is out of view");
  }
  await viewport.hover();
  await page.mouse.wheel(0, -100);
  await page.locator("#newest:not([aria-current])").waitFor();
  await page.waitForURL(/thought=thought_306/);
  await assertStill(306, () => grow(312));
  assert.equal(await page.locator("#thought_306.selected").count(), 1);
  await page.getByRole("link", { name: "earlier" }).click();
  await thought(1).waitFor();
});
await agent.close();
