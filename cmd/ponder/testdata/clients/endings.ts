// Looks at what has ended or cannot go on, with no model: endings.ts CHROMIUM LINK OLD_GATE ADVICE_FILE FOLDER FOLDER

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { address, args, browse, link, request } from "./chromium.js";

const [oldGate, adviceFile, ...folders] = args as [string, string, ...string[]];
await browse({}, async (page) => {
  // One command that is gated in two folders has two rows that differ.
  const gates = page.locator("#waiting a", { hasText: "needs approval" });
  assert.equal(await gates.count(), 2);
  for (const folder of folders) assert.equal(await gates.filter({ hasText: folder }).count(), 1);

  // A new approval can be used, and an old one cannot.
  await gates.first().click();
  await page.getByLabel("I have read").check();
  await page.locator("[value=approve]").click();
  await page.getByText("The agent may run it once").waitFor();
  await page.goto(address(`/sessions/${oldGate}`));
  await page.locator("#heading .expired").waitFor();
  assert.match(await page.locator("#runs").innerText(), /approval has expired/);
  assert.doesNotMatch(await page.locator("#runs").innerText(), /may run it/);

  // A run that has no model waits for the user, and the command that the page gives for it works.
  await page.goto(address("/"));
  await page.locator("[value=socratic]").check();
  await page.getByLabel("Input").fill("Why are bananas bent?");
  await page.getByRole("button", { name: "Start" }).click();
  await page.locator("#no-model").waitFor();
  await page.goto(address("/"));
  await page.locator("#waiting a", { hasText: /bananas[\s\S]*needs a model/ }).click();
  writeFileSync(adviceFile, await page.locator("#no-model dt:has-text('OPENAI_API_KEY') + dd").innerText());
  await request("follow the advice");
  await page.locator("#heading .completed").waitFor();

  // A session that is forgotten leaves the page that shows it.
  await request("forget it");
  await page.getByText("There is no such session").waitFor();
  assert.doesNotMatch(await page.content(), /bananas/);

  // After a sign-out, a copy of the cookie opens nothing, here or after a restart. Another sign-in is not affected.
  const browser = page.context().browser()!;
  const copy = await (await browser.newContext({ storageState: await page.context().storageState() })).newPage();
  const second = await (await browser.newContext()).newPage();
  await second.goto(link);
  const status = async (tab: typeof page, path: string) => (await tab.request.get(address(path))).status();
  assert.equal(await status(copy, "/"), 200);
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.locator("#signin").waitFor();
  assert.deepEqual([await status(copy, "/"), await status(copy, "/v1/sessions"), await status(second, "/")], [401, 401, 200]);
  await request("restart the server");
  await copy.goto(address("/"));
  await copy.getByText("Your sign-in has ended").waitFor();
  assert.equal((await second.goto(address("/")))?.status(), 200);
});
