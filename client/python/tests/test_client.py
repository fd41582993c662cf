import json
import pickle
import socket
import sys
import typing
from pathlib import Path

import pytest
from lacuna_client import APIError, LacunaError, Record, Stage, UnreachableError, _types


@pytest.mark.parametrize(
    ("status", "headers", "requests"),
    [(502, {}, 2), (429, {"Retry-After": "0"}, 2), (409, {"Retry-After": "0"}, 2), (409, {}, 1), (200, {}, 1)],
)
def test_only_temporary_refusals_are_retried(connect, listen, status, headers, requests):
    paths = []

    def respond(_method, path, *_):
        paths.append(path)
        return status, headers, b"<html>a proxy's page</html>"

    with pytest.raises(APIError) as raised:
        connect(listen(respond) + "/prefix/", "token", retries=1).review("run")
    assert paths == ["/prefix/v1/runs/run/review"] * requests
    assert pickle.loads(pickle.dumps(raised.value)).status == status


def test_a_server_that_is_down(connect):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(UnreachableError, match=address):
            connect(f"http://{address}", "token", retries=0).get("run")


def test_missing_settings_are_named(connect, monkeypatch):
    monkeypatch.delenv("LACUNA_TOKEN", raising=False)
    with pytest.raises(LacunaError, match="LACUNA_TOKEN"):
        connect("http://127.0.0.1")
    with pytest.raises(LacunaError, match="http://"):
        connect("127.0.0.1:8080", "token")


def test_a_stage_records_how_it_ended():
    record = Record()
    with record.stage("good") as stage:
        stage.run([sys.executable, "-c", "print('two words')"])
    with record.stage("exits") as stage:
        stage.run([sys.executable, "-c", "raise SystemExit(3)"])
    with pytest.raises(KeyError), record.stage("raises"):
        raise KeyError("id")
    ends = [(stage.status, stage.reason) for stage in record.stages]
    assert ends == [("success", ""), ("failed", "exit code 3"), ("failed", "KeyError: 'id'")]
    assert record.stages[0].ran[0]["output"].strip() == "two words"
    with pytest.raises(TypeError, match="list"):
        Stage("shell").run("make test")


@pytest.mark.parametrize("name", ["Gap", "Dispatch", "Expects", "Place", "Declared", "Limits", "Claimed"])
def test_types_agree_with_the_openapi_document(name):
    schemas = json.loads((Path(__file__).parents[3] / "api/openapi.json").read_text())["components"]["schemas"]

    def parts(schema):
        if "$ref" in schema:
            return parts(schemas[schema["$ref"].rpartition("/")[2]])
        return [schema] + [part for member in schema.get("allOf", []) for part in parts(member)]

    ours, theirs = getattr(_types, name), parts(schemas[name])
    assert ours.__annotations__.keys() <= {key for part in theirs for key in part.get("properties", {})}
    assert ours.__required_keys__ == {key for part in theirs for key in part.get("required", [])}
    assert list(typing.get_args(_types.Category)) == schemas["Category"]["enum"]
