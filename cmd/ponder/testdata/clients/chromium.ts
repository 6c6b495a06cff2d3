// What the browser scripts share. Each is run as: SCRIPT CHROMIUM LINK [ARGUMENT…]

import assert from "node:assert/strict";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { type BrowserContextOptions, chromium, type Locator, type Page } from "playwright-core";

const [executablePath, ...rest] = process.argv.slice(2);
export const [link, ...args] = rest as [string, ...string[]];
export const token = new URL(link).searchParams.get("token");
export const phone = { viewport: { width: 390, height: 700 }, hasTouch: true };

/** Returns the address of a path on the server. */
export const address = (path: string) => new URL(path, link).href;

/** Asks the Go test to do something. The script then waits for the page to show it. */
export const ask = (action: string) => console.log(action);

/** Has the Go test do something, and waits until that is done. */
export async function request(action: string) {
  const replies = createInterface({ input: process.stdin });
  console.log(`? ${action}`);
  await once(replies, "line");
  replies.close();
}

/** Runs steps on a page that is signed in. An error in the page's script fails the test. */
export async function browse(options: BrowserContextOptions, steps: (page: Page) => Promise<void>) {
  const browser = await chromium.launch({ executablePath });
  try {
    const context = await browser.newContext(options);
    const errors: string[] = [];
    context.on("weberror", (thrown) => errors.push(thrown.error().message));
    const page = await context.newPage();
    await page.goto(link);
    await steps(page);
    assert.deepEqual(errors, []);
  } finally {
    await browser.close();
  }
}

/** Calls the HTTP API, with POST if there is a body. */
export async function api(path: string, body?: object) {
  const headers = { Authorization: `Bearer ${token}` };
  const response = await fetch(address(path), { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) });
  assert(response.ok, `${path}: ${response.status}`);
  return response.json();
}

export async function box(element: Locator) {
  const found = await element.boundingBox();
  assert(found, `${element} is not shown`);
  return found;
}

/** Reports whether all of an element is on the screen. */
export async function onScreen(element: Locator) {
  const { y, height } = await box(element);
  return y >= 0 && y + height <= element.page().viewportSize()!.height;
}
