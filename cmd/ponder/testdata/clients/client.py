"""Drives `ponder mcp` with the official Python client, reading only structured content.

Usage: client.py BINARY REVISION
"""

import asyncio
import json
import os
import sys
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import ElicitRequestParams, ElicitResult

REPLIES = json.loads(Path(__file__).with_name("replies.json").read_bytes())
forms: list[str] = []


async def approve(context: object, params: ElicitRequestParams) -> ElicitResult:
    forms.append(params.message)
    return ElicitResult(action="accept", content={"option": "approve"})


async def call(client: Client, tool: str, **arguments: Any) -> Any:
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result
    return result.structured_content


async def play(client: Client, **arguments: Any) -> Any:
    """Starts a protocol, and plays every role until the run ends."""
    status = await call(client, "start", **arguments)
    while "steps" in status:
        step = status["steps"][0]
        assert step["prompt"] and step["schema"] and step["id"] in status["next"]
        reply = REPLIES[step["task"]]
        status = await call(
            client, "submit", session=status["session"], step=step["id"], reply=reply
        )
    assert status["status"] == "completed", status
    return status


async def graph_tools(client: Client) -> None:
    sides = {"thesis": "캐시가 필요하다", "antithesis": "It goes stale"}
    first = await call(client, "think", dialectic=sides, confidence=0.6)
    assert [t["type"] for t in first["added"]] == ["hypothesis", "critique"], first
    await call(client, "think", content="Guess", confidence=0.1)
    assert (await client.call_tool("graph", {"action": "draw"})).is_error

    got = await call(client, "evaluate", nodeId="thought_1")
    assert (got["content"], got["strength"]) == (sides["thesis"], 0.3), got
    got = await call(client, "metacog", action="report")
    assert got["open_objections"] == 1, got
    got = await call(client, "prune", action="prune")
    assert got["cuts"] == [{"thought": "thought_3", "reason": "dead end"}], got
    got = await call(client, "graph", action="leaves")
    assert [t["id"] for t in got["leaves"]] == ["thought_2"], got

    assert (await call(client, "reset"))["session"] != first["session"]
    got = await call(client, "graph", action="stats")
    assert got["stats"]["thoughts"] == 0, got
    got = await call(client, "graph", action="stats", session=first["session"])
    assert got["stats"]["thoughts"] == 3, got


async def protocols(client: Client) -> None:
    request = "Drop the users table"
    got = await play(client, protocol="think", input=request, strict_gates=True)
    assert len(forms) == 1 and request in forms[0], forms
    assert got["result"]["proceed"], got
    assert got["result"]["gates"][0]["approved_via"] == "elicitation", got

    got = await play(client, protocol="socratic", input="Cache?", max_rounds=1)
    assert got["result"]["refinement_rounds"] == 1 and "Cache it" in got["report"], got

    got = await play(client, protocol="unstuck", input="Flaky", attempts=["Retrying"])
    assert len(got["result"]["options"]) == 5, got
    got = await call(client, "submit", choose="hacker")
    assert "You chose hacker" in got["report"], got
    assert (await call(client, "status"))["status"] == "completed"


async def main(binary: str, revision: str) -> None:
    server = StdioServerParameters(command=binary, args=["mcp", "--brief=false"], env=dict(os.environ))
    mode = "legacy" if revision < "2026-07-28" else "auto"
    async with Client(server, mode=mode, elicitation_callback=approve) as client:
        assert client.protocol_version == revision, client.protocol_version
        assert len((await client.list_tools()).tools) == 11
        await graph_tools(client)
        await protocols(client)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
