// Answers and forks from more than one tab: tabs.ts CHROMIUM LINK

import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { address, api, browse } from "./chromium.js";

await browse({}, async (page) => {
  const start = async (input: string) => (await api("/v1/sessions?wait=25", { protocol: "think", input })).session;
  const answer = (session: string, question: number, body: object) =>
    api(`/v1/sessions/${session}/questions/question_${question}?wait=25`, body);
  const open = async (tab: Page, session: string) => {
    await tab.goto(address(`/sessions/${session}`));
    await tab.locator("body:not(.settling)").waitFor();
  };
  const other = await page.context().newPage();

  // A pick that has lost is reported. The message outlasts later updates and forms, until it is closed.
  let session = await start("Do S1a S1b");
  await open(page, session);
  await open(other, session);
  await other.locator("#question_1 [value=b]").check();
  await page.locator("#question_1 [value=a]").check();
  await page.locator(".question .primary").click();
  await other.locator("#trouble", { hasText: /“What of S1a\?”.*stands: this\./ }).waitFor();
  await other.locator("#question_2 [value=b]").check();
  await other.locator(".question .primary").click();
  await other.locator("#heading .completed").waitFor();
  assert.match(await other.locator("#trouble:visible p").innerText(), /^“What of S1a\?”.*stands: this\.$/);
  await page.locator("#heading .completed").waitFor();
  assert(await page.locator("#trouble").isHidden(), "the tab that won was told that it had lost");
  await other.locator("#trouble button").click();
  assert(await other.locator("#trouble").isHidden());

  // If one answer of a round conflicts, only that one is said to be lost.
  session = await start("Do S1a S1b");
  await other.route("**/v1/events*", (route) => route.abort());
  await open(other, session);
  await other.locator("#text-question_1").fill("words that lose");
  await other.locator("#text-question_2").fill("words that are kept");
  await answer(session, 1, { option: "a" });
  await other.locator(".question .primary").click();
  await other.locator("#question_1").waitFor({ state: "detached" });
  assert.match(await other.locator("#trouble:visible p").innerText(), /stands: this\.\nNot stored.*: words that lose$/);
  await open(page, session);
  await page.locator("#contract", { hasText: "words that are kept" }).waitFor();
  await other.close();

  // The parent names the question of a fork, though that was answered first, and follows the fork's answer.
  const equal = "아주 긴 답의 앞부분은 서로 같습니다 ".repeat(15);
  session = await start("Do S1a S1b");
  await answer(session, 2, { text: `${equal}사흘 동안` });
  await answer(session, 1, { option: "a" });
  await open(page, session);
  const fork = (await api(`/v1/sessions/${session}/fork`, { question: "question_2" })).session;
  await page.locator("#forks", { hasText: /What of S1b\?.*In the fork: not answered yet/ }).waitFor();
  await answer(fork, 2, { text: `${equal}열흘 동안` });
  await page.locator("#forks", { hasText: /What of S1b\?.*In the fork: 아주 긴/ }).waitFor();

  // The comparison shows where two long answers part, and has no name that is meant for a program.
  await open(page, fork);
  assert.deepEqual(await page.locator("#fork mark").allInnerTexts(), ["사흘", "열흘"]);
  for (const [language, words] of [
    ["en", /The work may go ahead\s+yes[\s\S]*no signal/],
    ["ko", /상태\s+완료\s+대기 중[\s\S]*진행해도 되는가\s+예[\s\S]*신호 없음/],
  ] as const) {
    await page.setExtraHTTPHeaders({ "Accept-Language": language });
    await page.reload();
    await page.locator("#fork summary").click();
    assert.match(await page.locator("#fork").innerText(), words);
    assert.doesNotMatch(await page.locator("#fork").innerText(), /no_signal|proceed|true|undefined|\(open\)/);
  }
});
