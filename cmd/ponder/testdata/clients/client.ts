// Drives `ponder mcp` with the official TypeScript client, reading only the text of results.
// Usage: client.ts BINARY REVISION
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [binary, revision] = process.argv.slice(2);
const replies = JSON.parse(readFileSync(new URL("replies.json", import.meta.url), "utf8"));

const client = new Client({ name: "typescript", version: "1" }, {
  capabilities: { elicitation: { form: {} } },
  ...(revision < "2026-07-28" ? { supportedProtocolVersions: [revision] } : { versionNegotiation: { mode: { pin: revision } } }),
});
const forms: string[] = [];
client.setRequestHandler("elicitation/create", ({ params }) => {
  forms.push(params.message);
  return { action: "accept", content: { option: "approve" } };
});

async function call(name: string, args: Record<string, unknown> = {}) {
  const { content: [first], isError } = await client.callTool({ name, arguments: args });
  assert(first.type === "text");
  if (isError) throw new Error(first.text);
  return JSON.parse(first.text);
}

/** Starts a protocol, and plays every role until the run ends. */
async function play(args: Record<string, unknown>) {
  let status = await call("start", args);
  while (status.steps) {
    const [step] = status.steps;
    assert(step.prompt && step.schema && status.next.includes(step.id), status.next);
    status = await call("submit", { session: status.session, step: step.id, reply: replies[step.task] });
  }
  assert.equal(status.status, "completed", JSON.stringify(status));
  return status;
}

const ids = (thoughts: { id: string }[]) => thoughts.map(({ id }) => id);

async function graphTools() {
  const { session } = await call("think", { content: "캐시가 필요하다", type: "hypothesis", confidence: 0.6 });
  await call("think", { content: "Reads dominate", confidence: 0.5, edgeTo: { targetId: "thought_1", type: "supports" } });
  const { added } = await call("think", { parentId: "thought_1", parallel: [{ content: "Guess", confidence: 0.1 }] });
  assert.deepEqual(ids(added), ["thought_3"]);
  await assert.rejects(call("think", { content: "x", type: "musing" }), /one of hypothesis/);

  const { content, strength } = await call("evaluate", { nodeId: "thought_1" });
  assert.deepEqual([content, strength], ["캐시가 필요하다", 0.8]);
  assert.equal((await call("metacog", { action: "switch", strategy: "dialectic" })).strategy, "dialectic");
  assert.deepEqual((await call("prune", { action: "prune" })).cuts, [{ thought: "thought_3", reason: "dead end" }]);
  assert.deepEqual(ids((await call("graph", { action: "best_path" })).path), ["thought_1", "thought_2"]);

  assert.notEqual((await call("reset")).session, session);
  assert.equal((await call("graph", { action: "stats" })).stats.thoughts, 0);
  assert.equal((await call("graph", { action: "stats", session })).stats.thoughts, 3);
}

async function protocols() {
  const { result: vetted } = await play({ protocol: "think", input: "Drop the users table", strict_gates: true });
  assert.equal(forms.length, 1);
  assert.match(forms[0], /Drop the users table/);
  assert.deepEqual([vetted.proceed, vetted.gates[0].approved_via], [true, "elicitation"]);

  const refined = await play({ protocol: "socratic", input: "Should we cache?", max_rounds: 1 });
  assert.equal(refined.result.refinement_rounds, 1);
  assert.match(refined.report, /Cache it/);

  const debate = await play({ protocol: "unstuck", input: "The tests are flaky", attempts: ["Retrying"] });
  assert.equal(debate.result.options.length, 5);
  assert.match((await call("submit", { choose: "hacker" })).report, /You chose hacker/);
  assert.equal((await call("status")).status, "completed");
}

await client.connect(new StdioClientTransport({ command: binary, args: ["mcp", "--brief=false"], env: process.env as Record<string, string> }));
try {
  assert.equal(client.getNegotiatedProtocolVersion(), revision);
  assert.equal((await client.listTools()).tools.length, 11);
  await graphTools();
  await protocols();
} finally {
  await client.close();
}
