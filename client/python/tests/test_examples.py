"""The examples that need packages of their own. .ci/run installs those and runs these."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(not os.environ.get("LACUNA_TEST_EXAMPLES"), reason="set LACUNA_TEST_EXAMPLES=1")


def run(server, example, *command):
    env = {**os.environ, "LACUNA_URL": server.url, "LACUNA_TOKEN": server.token}
    folder = server.repo / "examples" / example
    return subprocess.run(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True, check=True).stdout


def test_a_langgraph_agent_is_sent_back_to_read_what_it_skipped(server):
    *_, sent_back, _answer, verdict = run(server, "langgraph", sys.executable, "agent.py").splitlines()
    assert "STYLE.md" in sent_back
    assert verdict == "complete: 1 resolved"


def test_the_typescript_loop_completes(server):
    assert run(server, "typescript", "npm", "start", "--silent").endswith("complete: 1 resolved\n")
