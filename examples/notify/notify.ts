// Prints every event, and calls out the questions that wait for you and the runs that end.
// It keeps its position in a file, so it misses no event while it or the server is down.
//
//   cd examples/notify && npm install
//   PONDER_READ_TOKEN=TOKEN npx tsx notify.ts http://127.0.0.1:7337 position.txt
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { CloudEvent } from "cloudevents";

type Data = { id?: string; text?: string; reason?: string };

const [url, file] = process.argv.slice(2);
const token = process.env.PONDER_READ_TOKEN;
if (!url || !URL.canParse(url) || !file || !token) {
  console.error("usage: PONDER_READ_TOKEN=TOKEN notify.ts URL POSITION_FILE");
  process.exit(2);
}

function callOut({ type, data }: CloudEvent<Data>): string {
  if (type === "ponder.question.asked.v1") return ` ** ${data?.id} is open: ${JSON.stringify(data?.text)}`;
  const end = /^ponder\.run\.(completed|failed|cancelled)\./.exec(type);
  return end ? ` ** the run ${end[1]}${data?.reason ? `: ${JSON.stringify(data.reason)}` : ""}` : "";
}

// Yields the fields of each message after a position, and reconnects whenever the stream ends.
async function* messages(position: string): AsyncGenerator<Record<string, string | undefined>> {
  for (; ; await sleep(1000)) {
    try {
      const headers = { Authorization: `Bearer ${token}`, "Last-Event-ID": position };
      const response = await fetch(new URL("/v1/events", url), { headers });
      if (!response.ok || !response.body) {
        console.error(response.status, await response.text());
        if (response.status < 500) process.exit(1); // trying again would not help
        continue;
      }
      let rest = "";
      for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
        const blocks = (rest + chunk).split("\n\n");
        rest = blocks.pop() ?? "";
        for (const block of blocks) {
          const fields = Object.fromEntries(block.split("\n").map((line) => line.split(/: (.*)/s, 2)));
          yield fields;
          position = fields.id ?? position;
        }
      }
    } catch (error) {
      console.error(`reconnecting: ${error}`);
    }
  }
}

for await (const { id, event: name, data } of messages(existsSync(file) ? readFileSync(file, "utf8").trim() : "0")) {
  if (name === "damage") {
    console.error(`the log is damaged: ${data}`);
  } else if (data) {
    const event = new CloudEvent<Data>(JSON.parse(data)); // throws if it is no valid CloudEvent
    const line = `${event.subject} ${Number(event.sequence)} ${event.type}${callOut(event)}\n`;
    await new Promise((written) => process.stdout.write(line, written));
  }
  if (id) {
    // Only now, so that a crash repeats the event and does not lose it.
    writeFileSync(`${file}.new`, id);
    renameSync(`${file}.new`, file);
  }
}
