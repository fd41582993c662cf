"""The examples that need packages of their own. .ci/run installs those and runs these."""

import os
import subprocess
import sys

import httpx
import pytest

pytestmark = pytest.mark.skipif(not os.environ.get("LACUNA_TEST_EXAMPLES"), reason="set LACUNA_TEST_EXAMPLES=1")


def run(server, example, *command):
    env = {**os.environ, "LACUNA_URL": server.url, "LACUNA_TOKEN": server.token, "LANGSMITH_TRACING": "false"}
    folder = server.repo / "examples" / example
    return subprocess.run(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True, check=True).stdout


def test_a_langgraph_agent_is_sent_back_to_read_what_it_skipped(server):
    *_, sent_back, _answer, verdict = run(server, "langgraph", sys.executable, "agent.py").splitlines()
    assert "STYLE.md" in sent_back
    assert verdict == "complete: 1 resolved"


def test_the_typescript_loop_completes(server):
    assert run(server, "typescript", "npm", "start", "--silent").endswith("complete: 1 resolved\n")


def test_a_skipped_langgraph_node_is_repaired_in_the_same_run(server):
    *_, action, verdict = run(server, "langgraph", sys.executable, "traced.py").splitlines()
    assert (action, verdict) == ("Run fact_check", "complete: 1 resolved")
    runs = httpx.get(f"{server.url}/v1/runs?pipeline=newsroom", headers={"Authorization": f"Bearer {server.token}"})
    assert [run["status"] for run in runs.json()["runs"]] == ["complete"]


def test_a_missing_dagster_partition_is_materialized(server):
    printed = run(server, "dagster", sys.executable, "partitions.py").splitlines()
    assert printed == ["Cover partition 2026-03-04", "complete: 1 resolved"]
