import asyncio
import contextlib
import os
import socket
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from lacuna_client import AsyncClient, Client

REPO = Path(__file__).resolve().parents[3]


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The built binary, serving from SQLite."""
    folder = tmp_path_factory.mktemp("server")
    binary = os.environ.get("LACUNA_TEST_BINARY")
    if not binary:
        binary = folder / "lacuna"
        subprocess.run(["go", "build", "-o", binary, "./cmd/lacuna"], cwd=REPO, check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    token = "a-token-for-the-python-client-tests"
    settings = {"LACUNA_ADDR": address, "LACUNA_DATA": str(folder / "data"), "LACUNA_TOKEN": token}
    with (folder / "log").open("w") as log, subprocess.Popen([binary, "serve"], env=settings, stderr=log) as process:
        try:
            while not answers(f"http://{address}/readyz"):
                assert process.poll() is None, (folder / "log").read_text()
                time.sleep(0.05)
            yield SimpleNamespace(url=f"http://{address}", token=token, repo=REPO)
        finally:
            process.terminate()


def answers(url):
    with contextlib.suppress(httpx.TransportError):
        return httpx.get(url).is_success


class Blocking:
    """AsyncClient behind Client's interface, so that each test covers both."""

    def __init__(self, *args, **options):
        self.client = AsyncClient(*args, **options)
        self.loop = asyncio.new_event_loop()

    def __getattr__(self, name):
        return lambda *args, **options: self.loop.run_until_complete(getattr(self.client, name)(*args, **options))

    def gate(self, record, handler, **options):
        return self.__getattr__("gate")(record, lambda gap: asyncio.to_thread(handler, gap), **options)

    def gate_run(self, run_id, handler):
        return self.__getattr__("gate_run")(run_id, lambda gap: asyncio.to_thread(handler, gap))

    def close(self):
        self.aclose()
        self.loop.close()


@pytest.fixture(params=[Client, Blocking], ids=["sync", "async"])
def connect(request):
    with contextlib.ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(contextlib.closing(request.param(*args, **options)))


@pytest.fixture
def lacuna(connect, server):
    return connect(server.url, server.token)


@pytest.fixture
def listen():
    """Start a local server that answers with respond(method, path, headers, body) -> (status, headers, body)."""
    with contextlib.ExitStack() as stack:

        def start(respond):
            class Handler(BaseHTTPRequestHandler):
                def do_POST(self):
                    body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                    status, headers, answer = respond(self.command, self.path, dict(self.headers), body)
                    self.send_response(status)
                    for name, value in headers.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(answer)

                do_GET = do_POST

            listener = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
            threading.Thread(target=listener.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(listener.shutdown)
            return f"http://127.0.0.1:{listener.server_port}"

        yield start
