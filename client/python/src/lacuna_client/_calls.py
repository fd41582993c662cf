"""The API's requests and answers, without I/O, so that both clients share them."""

import json
import logging
import os
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Generic, TypeVar, cast
from urllib.parse import quote

import httpx
import tenacity

from ._errors import APIError, LacunaError, NotCompleteError, UnreachableError
from ._record import Input, Record, Stage, describe, to_json
from ._types import Claimed, Dispatch, Lease, Limits, Until, Verdict

T = TypeVar("T")

log = logging.getLogger("lacuna_client")

RETRIES = 6  # About 16 s in all, which outlasts a server's restart.
LONG_POLL = 30.0  # Under the 60 s after which common proxies cut an idle request.
CLAIM_POLL = 5.0  # Short, because a claim also holds while the run is waiting, where the gate stops.
GATE_LEASE = 60.0  # Short, because the gate renews it: a killed process frees its gap soon.
LOOPING = ("reviewing", "incomplete")
SPENT = ("unresolved", "error")
UNSETTLED = (*LOOPING, "waiting")
SETTLED = ("complete", *SPENT)
UNREADABLE = (400, 413, 422)


def connection(url: str | None, token: str | None) -> dict[str, Any]:
    """The arguments of an httpx client."""
    url = (url or os.environ.get("LACUNA_URL") or "http://127.0.0.1:8080").strip()
    token = (token or os.environ.get("LACUNA_TOKEN") or "").strip()
    if not url.lower().startswith(("http://", "https://")):
        raise LacunaError("the server's URL must start with http:// or https://")
    if not token:
        raise LacunaError("no API token: pass one, or set LACUNA_TOKEN")
    # A little over the longest wait that the server grants.
    timeout = httpx.Timeout(360, connect=10)
    return {"base_url": url, "headers": {"Authorization": f"Bearer {token}"}, "timeout": timeout}


def retry_policy(retries: int) -> dict[str, Any]:
    """The arguments of a tenacity retrier of httpx's send."""
    backoff = tenacity.wait_exponential(multiplier=0.25, max=30) + tenacity.wait_random(0, 0.25)

    def temporary(response: httpx.Response) -> bool:
        return response.is_server_error or (response.is_client_error and "Retry-After" in response.headers)

    def wait(state: tenacity.RetryCallState) -> float:
        assert state.outcome is not None
        asked = "" if state.outcome.failed else state.outcome.result().headers.get("Retry-After", "")
        return float(asked) if asked.isdecimal() else backoff(state)

    def give_up(state: tenacity.RetryCallState) -> object:
        assert state.outcome is not None
        if error := state.outcome.exception():
            raise UnreachableError(f"no answer from {state.args[0].url.netloc.decode()}: {error}") from error
        return state.outcome.result()

    return {
        "retry": tenacity.retry_if_exception_type(httpx.TransportError) | tenacity.retry_if_result(temporary),
        "stop": tenacity.stop_after_attempt(retries + 1),
        "wait": wait,
        "retry_error_callback": give_up,
    }


class Call(Generic[T]):
    """A request whose answer is a T. Every retry of it carries the same idempotency key and bytes."""

    def __init__(
        self, method: str, path: str, query: Mapping[str, Any] | None = None, body: Input | None = None
    ) -> None:
        headers = {"Idempotency-Key": str(uuid.uuid4())} if method == "POST" else {}
        params = {name: value for name, value in (query or {}).items() if value}
        self._parts: dict[str, Any] = {
            "method": method,
            "url": path,
            "params": params,
            "headers": headers,
            **_content(body, headers),
        }

    def request(self, http: httpx.Client | httpx.AsyncClient) -> httpx.Request:
        return http.build_request(**self._parts)

    def answer(self, response: httpx.Response) -> T:
        try:
            document = response.json()
        except ValueError:
            document = None
        if not isinstance(document, dict):
            detail = "the answer is not Lacuna's" if response.is_success else response.reason_phrase
            raise APIError(response.status_code, detail)
        if not response.is_success:
            raise APIError(response.status_code, document.get("detail") or response.reason_phrase)
        return cast(T, document)


def _content(body: Input | None, headers: dict[str, str]) -> dict[str, Any]:
    if body is None:
        return {}
    if isinstance(body, str):
        raise TypeError("give a file as a pathlib.Path, or its content as bytes")
    if isinstance(body, Path | bytes):
        headers["Content-Type"] = "application/octet-stream"
        return {"content": body.read_bytes() if isinstance(body, Path) else body}
    if isinstance(body, Stage):
        body = [body]
    if not isinstance(body, Record | Mapping):
        if paths := [item for item in body if isinstance(item, Path)]:
            if len(paths) < len(body):
                raise TypeError("give either stages or files, not both")
            if len(paths) == 1:
                return _content(paths[0], headers)
            return {"files": [("file", (str(path), path.read_bytes())) for path in paths]}
        body = {"stages": list(body)}
    headers["Content-Type"] = "application/json"
    return {"content": json.dumps(body, default=to_json, allow_nan=False).encode()}


def _span(seconds: float | None) -> str | None:
    return None if seconds is None else f"{round(seconds * 1000)}ms"


def _run(run_id: str) -> str:
    return f"/v1/runs/{quote(run_id, safe='')}"


def _gap(gap_id: str) -> str:
    return f"/v1/gaps/{quote(gap_id, safe='')}"


def post(
    record: Input,
    run_id: str | None,
    pipeline: str | None,
    limits: Limits | None,
    require_model: bool,
    fail_on_failed: bool,
    *,
    draft: bool = False,
    claim: bool = False,
    wait: float | None = None,
) -> Call[Verdict]:
    limits = limits or {}
    if unknown := limits.keys() - Limits.__annotations__.keys():
        raise TypeError(f"unknown limits: {', '.join(sorted(unknown))}")
    query = {
        **limits,
        "deadline": _span(limits.get("deadline")),
        "lease": _span(limits.get("lease")),
        "id": run_id,
        "pipeline": pipeline,
        "require": require_model and "model",
        "fail_on_failed": fail_on_failed,
        "route": claim and "claim",
        "draft": draft,
        "wait": _span(wait),
    }
    return Call("POST", "/v1/runs", query, record)


def add_stages(run_id: str, work: Input, draft: bool) -> Call[Verdict]:
    return Call("POST", f"{_run(run_id)}/stages", {"draft": draft}, work)


def review(run_id: str) -> Call[Verdict]:
    return Call("POST", f"{_run(run_id)}/review")


def retry(run_id: str) -> Call[Verdict]:
    return Call("POST", f"{_run(run_id)}/retry")


def get(run_id: str, wait: float | None, until: Until | None = None) -> Call[Verdict]:
    return Call("GET", _run(run_id), {"wait": _span(wait), "until": until})


def claim(
    run_id: str | None, pipeline: str | None, category: str | None, limit: int, lease: float | None, wait: float | None
) -> Call[Claimed]:
    filters = {"run_id": run_id, "pipeline": pipeline, "category": category}
    body = {**filters, "limit": limit, "lease": _span(lease), "wait": _span(wait)}
    return Call("POST", "/v1/gaps/claim", body={name: value for name, value in body.items() if value is not None})


def renew(lease: Lease, seconds: float) -> Call[object]:
    return Call("POST", f"{_gap(lease['id'])}/renew", body={"lease_id": lease["lease_id"], "lease": _span(seconds)})


def report(gap: Dispatch, work: Input | Exception) -> Call[object]:
    body = {"error": describe(work)} if isinstance(work, Exception) else work
    return Call("POST", f"{_gap(gap['id'])}/result", {"attempt": gap["attempt"]}, body)


def waive(gap_id: str, reason: str) -> Call[object]:
    return Call("POST", f"{_gap(gap_id)}/waive", body={"reason": reason})


def result(gap: Dispatch, work: Input | None) -> Call[object]:
    """Make the report of what a handler returned."""
    if work is None:
        raise TypeError("the handler returned None: return a Stage that records its work")
    return report(gap, work)


def failure(gap: Dispatch, error: Exception) -> Call[object]:
    """Log a handler's error, or its refused result, and make the report of it."""
    log.warning("attempt %d failed: %r", gap["attempt"], gap["action"], exc_info=error)
    return report(gap, error)


def unless_complete(verdict: Verdict) -> Verdict:
    if verdict["status"] != "complete":
        raise NotCompleteError(verdict)
    return verdict
