"""The Socratic loop on LangGraph, checkpointed to SQLite. Prints sessions a second.

usage: socratic_langgraph.py DATABASE AT_ONCE SECONDS full|default
"""

import sqlite3
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph
from typing_extensions import TypedDict

SCORES = [0.5, 0.6, 0.7, 0.9]


class State(TypedDict):
    question: str
    answers: list
    scores: list


def think(state):
    label = f"{state['question']} {len(state['answers'])}"
    answer = {name: f"{name} {label}" for name in ("analysis", "core_insight", "summary", "point", "limit", "next")}
    return {"answers": state["answers"] + [answer]}


def score(state):
    assessment = {"critique": "critique", "follow_up": "follow-up?", "score": SCORES[len(state["scores"])]}
    return {"scores": state["scores"] + [assessment]}


database, at_once, seconds, mode = sys.argv[1], int(sys.argv[2]), float(sys.argv[3]), sys.argv[4]
connection = sqlite3.connect(database, check_same_thread=False)
saver = SqliteSaver(connection)
saver.setup()
# Like Ponder, "full" has each step on disk before the next begins.
options = {"durability": "sync"} if mode == "full" else {}
if mode == "full":
    connection.execute("PRAGMA synchronous=FULL")

builder = StateGraph(State)
builder.add_node("think", think)
builder.add_node("score", score)
builder.add_edge(START, "think")
builder.add_edge("think", "score")
builder.add_conditional_edges("score", lambda state: END if state["scores"][-1]["score"] >= 0.8 else "think")
graph = builder.compile(checkpointer=saver)


def sessions_until(deadline):
    done = 0
    while time.monotonic() < deadline:
        config = {"configurable": {"thread_id": uuid.uuid4().hex}}
        assert len(graph.invoke({"question": "Q", "answers": [], "scores": []}, config, **options)["scores"]) == 4
        done += 1
    return done


sessions_until(time.monotonic() + 0.3)
began = time.monotonic()
with ThreadPoolExecutor(at_once) as pool:
    total = sum(pool.map(sessions_until, [began + seconds] * at_once))
print(total / (time.monotonic() - began))
