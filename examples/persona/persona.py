"""Plays one persona with any command that reads a prompt and prints a reply.

    pip install nats-py cloudevents    # Python 3.11 or later
    ponder serve --nats-listen 127.0.0.1:4222 \\
        --roles thinker,questioner,hacker,researcher,simplifier,architect &
    export NATS_TOKEN=$(cat ~/.local/share/ponder/nats.token)
    python3 persona.py nats://127.0.0.1:4222 contrarian COMMAND [ARGUMENT...]

Start runs through that server. One started on the command line plays every role itself.
"""

import asyncio
import contextlib
import os
import subprocess
import sys
from typing import Any

import nats
from cloudevents.core.formats.json import JSONFormat
from cloudevents.core.v1.event import CloudEvent
from nats.aio.msg import Msg
from nats.js import JetStreamContext
from nats.js.api import ConsumerConfig

POOL = "default"
MAX_REPLY_BYTES = 256 << 10


def ask(command: list[str], prompt: str, timeout: int) -> dict[str, Any]:
    """Returns the command's reply, or its failure. The orchestrator checks the reply."""
    try:
        output = subprocess.check_output(command, input=prompt.encode(), timeout=timeout or None)
    except subprocess.TimeoutExpired:
        kind, reason = "timeout", f"the command took over {timeout} s"
    except subprocess.CalledProcessError as error:
        kind, reason = "provider", f"the command exited with {error.returncode}"
    except OSError as error:
        kind, reason = "provider", f"the command did not start: {error.strerror}"
    else:
        if len(output) <= MAX_REPLY_BYTES:
            return {"reply": output.decode(errors="replace")}
        kind, reason = "provider", "the command printed over 256 KiB"
    return {"failure": {"kind": kind, "reason": reason}}


async def perform(js: JetStreamContext, message: Msg, role: str, command: list[str]) -> None:
    event = JSONFormat().read(CloudEvent, message.data)
    offer = event.get_data()
    assert isinstance(offer, dict)
    work = asyncio.create_task(asyncio.to_thread(ask, command, offer["prompt"], offer["timeout_seconds"]))
    while not work.done():
        await message.in_progress()  # or the step is offered again
        await asyncio.wait([work], timeout=3)
    result = work.result()
    done = CloudEvent(
        {"type": "ponder.work.done.v1", "source": role, "subject": event.get_subject(), "datacontenttype": "application/json"},
        {"step": offer["step"], "attempt": offer["attempt"], "model": f"command/{os.path.basename(command[0])}", **result},
    )
    await js.publish(f"ponder.reply.{POOL}.{role}", JSONFormat().write(done))
    await message.ack()
    print(event.get_subject(), offer["step"], result.get("failure", "replied"), flush=True)


async def report(error: Exception) -> None:
    print(f"NATS: {error}", file=sys.stderr)


async def play(url: str, token: str, role: str, command: list[str]) -> None:
    client = await nats.connect(url, token=token, max_reconnect_attempts=-1, error_cb=report)
    js = client.jetstream()
    config = ConsumerConfig(ack_wait=10, inactive_threshold=120)
    while True:
        try:
            # A restarted server has lost the work queue's consumers, so this makes it if need be.
            offers = await js.pull_subscribe(f"ponder.work.{POOL}.{role}.>", f"{POOL}_{role}", "PONDER_WORK", config)
            try:
                for message in await offers.fetch(timeout=5):
                    await perform(js, message, role, command)
            finally:
                await offers.unsubscribe()
        except TimeoutError:
            pass
        except nats.errors.Error as error:
            await report(error)
            await asyncio.sleep(1)


if __name__ == "__main__":
    if len(sys.argv) < 4 or not os.environ.get("NATS_TOKEN"):
        sys.exit("usage: NATS_TOKEN=TOKEN persona.py NATS_URL PERSONA COMMAND [ARGUMENT...]")
    with contextlib.suppress(KeyboardInterrupt):
        # Taken out of the environment, so that the command does not inherit it.
        asyncio.run(play(sys.argv[1], os.environ.pop("NATS_TOKEN"), sys.argv[2], sys.argv[3:]))
