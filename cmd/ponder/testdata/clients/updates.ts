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
  await thinkUpTo(246);
  await page.goto(address(`/sessions/${session}`));
  const viewport = page.locator("#viewport");
  const thought = (number: number) => page.locator(`#thought_${number}`);
  const grow = async (wanted: number) => {
    await thinkUpTo(wanted);
    await page.locator("#part", { hasText: `/ ${total}` }).waitFor();
  };
  const place = async (number: number) => {
    const [card, view] = [await box(thought(number)), await box(viewport)];
    return { x: card.x - view.x, y: card.y - view.y, width: card.width };
  };
  const assertStill = async (number: number, update: () => Promise<void>) => {
    const before = await place(number);
    await update();
    const after = await place(number);
    const moved = Math.hypot(after.x - before.x, after.y - before.y, after.width - before.width);
    assert(moved < 2, `thought ${number} went from ${JSON.stringify(before)} to ${JSON.stringify(after)}`);
  };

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
  await assertStill(14, () => grow(273));
  await page.keyboard.press("Escape");
  await page.locator("#thought_14:focus").waitFor();

  // The newest thought is one click away, and so are the earliest.
  await page.getByRole("link", { name: "Newest" }).click();
  await page.locator(`#thought_${total}.selected`).waitFor();
  const { y } = await place(total);
  assert(y > 0 && y < (await box(viewport)).height, "the newest thought is out of view");
  await page.getByRole("link", { name: "earlier" }).click();
  await thought(1).waitFor();
});
await agent.close();
