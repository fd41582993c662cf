"""A LangGraph graph that skips a node. Its trace is the run, and the worker's trace closes the gap.

With `lacuna serve` running and LACUNA_TOKEN set, from the repository's root:

    pip install ./client/python -r examples/langgraph/requirements.txt
    python examples/langgraph/traced.py
"""

import os
import uuid
from typing import TypedDict

from lacuna_client import Client, Dispatch, Stage
from langgraph.graph import START, StateGraph
from openinference.instrumentation.langchain import LangChainInstrumentor
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.propagate import extract
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor


class Article(TypedDict):
    text: str


def research(state: Article) -> Article:
    return {"text": "Go 1.0 came out in 2012."}


def draft(state: Article) -> Article:
    return {"text": f"Did you know? {state['text']}"}


def fact_check(state: Article) -> Article:
    if "2012" not in state["text"]:
        raise ValueError("the year is wrong")
    return state


def publish(state: Article) -> Article:
    print(f"published: {state['text']}")
    return state


def after_draft(state: Article) -> str:
    """The mistake: a short article goes out unchecked."""
    return "fact_check" if len(state["text"]) > 100 else "publish"


NODES = {node.__name__: node for node in (research, draft, fact_check, publish)}


def main() -> None:
    exporter = OTLPSpanExporter(
        endpoint=os.environ.get("LACUNA_URL", "http://127.0.0.1:8080") + "/v1/traces",
        headers={"Authorization": f"Bearer {os.environ['LACUNA_TOKEN']}"},
    )
    provider = TracerProvider(resource=Resource.create({"service.name": "newsroom"}))
    provider.add_span_processor(BatchSpanProcessor(exporter))
    LangChainInstrumentor().instrument(tracer_provider=provider)

    graph = StateGraph(Article)
    for name, node in NODES.items():
        graph.add_node(name, node)
    graph.add_edge(START, "research").add_edge("research", "draft").add_edge("fact_check", "publish")
    graph.add_conditional_edges("draft", after_draft)

    run_id = f"article-{uuid.uuid4()}"
    metadata = {"lacuna.run_id": run_id, "lacuna.declared": {"capabilities": list(NODES)}}
    article = Article(text=graph.compile().invoke({"text": ""}, {"metadata": metadata})["text"])
    provider.force_flush()

    def repair(gap: Dispatch) -> list[Stage]:
        """Run the missing node inside the gap's trace context. That trace is the result, so no stage is returned."""
        print(gap["action"])
        name = gap["expects"]["targets"][0]
        with provider.get_tracer("worker").start_as_current_span("repair", extract(gap)):
            StateGraph(Article).add_node(name, NODES[name]).add_edge(START, name).compile().invoke(article)
        provider.force_flush()
        return []

    with Client() as lacuna:
        verdict = lacuna.gate_run(run_id, repair)
    print(f"{verdict['status']}: {len(verdict['resolved'])} resolved")


if __name__ == "__main__":
    main()
