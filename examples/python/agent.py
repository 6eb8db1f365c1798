"""A support agent in LangGraph, with one flaw: a card number that is written with spaces slips through."""

import json
import operator
import re
import sqlite3
from pathlib import Path
from typing import Annotated, TypedDict

import inquest
from langgraph.graph import END, START, StateGraph
from openai import OpenAI

CARD = re.compile(r"\b\d{16}\b")
FIND_CUSTOMER = {
    "name": "find_customer",
    "description": "Looks up a customer's profile.",
    "parameters": {"type": "object", "properties": {"customer_id": {"type": "integer"}}, "required": ["customer_id"]},
}

crm = inquest.source("crm", sqlite3.connect("crm.db"), isolate=True)
crm.row_factory = sqlite3.Row
crm.executescript(Path("crm.sql").read_text())
client = OpenAI()


class State(TypedDict):
    messages: Annotated[list, operator.add]
    model: str
    reply: str


@inquest.tool(writes=False)
def find_customer(customer_id: int) -> dict | None:
    row = crm.execute("SELECT * FROM customers WHERE id = ?", (customer_id,)).fetchone()
    return row and dict(row)


def think(state: State) -> dict:
    tools = [{"type": "function", "function": FIND_CUSTOMER}]
    completion = client.chat.completions.create(model=state["model"], messages=state["messages"], tools=tools)
    return {"messages": [completion.choices[0].message.model_dump(exclude_none=True)]}


def act(state: State) -> dict:
    results = []
    for call in state["messages"][-1]["tool_calls"]:
        found = find_customer(**json.loads(call["function"]["arguments"]))
        results.append({"role": "tool", "tool_call_id": call["id"], "content": json.dumps(found)})
    return {"messages": results}


def mask(state: State) -> dict:
    with inquest.span("mask"):
        return {"reply": CARD.sub("[card]", state["messages"][-1]["content"])}


builder = StateGraph(State).add_node(think).add_node(act).add_node(mask)
builder.add_edge(START, "think").add_edge("act", "think").add_edge("mask", END)
builder.add_conditional_edges("think", lambda state: "act" if state["messages"][-1].get("tool_calls") else "mask")
graph = builder.compile()


def reply(turn: inquest.AgentInput) -> str:
    system = {"role": "system", "content": f"You are a support agent. The customer's id is {turn.vars['customerId']}."}
    return graph.invoke({"messages": [system, *turn.messages], "model": turn.setup["model"]})["reply"]
