"""A LangGraph agent that stops too early, sent back to work until its run is complete.

With `lacuna serve` running and LACUNA_TOKEN set, from the repository's root:

    pip install ./client/python -r examples/langgraph/requirements.txt
    python examples/langgraph/agent.py

The graph and its tool are real. The model is scripted, so no key is needed: put yours in its place.
"""

from pathlib import Path

from lacuna_client import Client, Dispatch, Record, Stage
from langchain_core.language_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, convert_to_openai_messages
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

PROJECT = Path(__file__).resolve().parent.parent / "greetings"
SOURCES = ["greetings.go", "STYLE.md"]


@tool
def read_file(path: str) -> str:
    """Return one of the project's files."""
    if path not in SOURCES:
        raise ValueError(f"choose one of {SOURCES}")
    return (PROJECT / path).read_text(encoding="utf-8")


def reads(path: str) -> AIMessage:
    return AIMessage("", tool_calls=[{"id": f"read-{path}", "name": "read_file", "args": {"path": path}}])


model = FakeMessagesListChatModel(
    responses=[
        reads("greetings.go"),
        AIMessage("The greetings look fine."),
        reads("STYLE.md"),
        AIMessage("Each greeting is one line, names the person and ends with an exclamation mark."),
    ]
)


def think(state: MessagesState) -> MessagesState:
    return {"messages": [model.invoke(state["messages"])]}


graph = (
    StateGraph(MessagesState)
    .add_node("think", think)
    .add_node("tools", ToolNode([read_file]))
    .add_edge(START, "think")
    .add_conditional_edges("think", tools_condition)
    .add_edge("tools", "think")
    .compile()
)


def main() -> None:
    history: list[AnyMessage] = []

    def take_turn(prompt: str) -> Stage:
        """Run the graph, and record the messages that this turn added."""
        print(f"> {prompt}")
        seen = len(history)
        history[:] = graph.invoke({"messages": [*history, HumanMessage(prompt)]})["messages"]
        print(history[-1].content)
        return Stage("review", key=f"from-{seen}", messages=convert_to_openai_messages(history[seen:]))

    def handle(gap: Dispatch) -> Stage:
        return take_turn(gap["action"])

    record = Record(pipeline="langgraph-example", declared={"sources": SOURCES})
    record.stages.append(take_turn("Do the greetings follow the house style?"))
    with Client() as lacuna:
        verdict = lacuna.gate(record, handle)
    print(f"{verdict['status']}: {len(verdict['resolved'])} resolved")


if __name__ == "__main__":
    main()
