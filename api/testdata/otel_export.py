"""Export an agent's run with the OpenTelemetry SDK, and print its trace id."""

import json

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

provider = TracerProvider()
provider.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter()))
tracer = provider.get_tracer("test")


def messages(role: str, text: str) -> str:
    return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])


def step(operation: str, attributes: dict[str, str]) -> None:
    tracer.start_span(operation, attributes={"gen_ai.operation.name": operation, **attributes}).end()


with tracer.start_as_current_span("job") as root:
    step(
        "execute_tool",
        {
            "gen_ai.tool.name": "edit_file",
            "gen_ai.tool.call.arguments": '{"path": "pager.go"}',
            "gen_ai.tool.call.result": "ok",
        },
    )
    step(
        "chat",
        {
            "gen_ai.input.messages": messages("user", "Fix the pager."),
            "gen_ai.output.messages": messages("assistant", "All tests pass."),
        },
    )
provider.shutdown()
print(f"{root.get_span_context().trace_id:032x}")
