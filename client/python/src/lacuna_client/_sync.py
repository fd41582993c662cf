import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import TypeVar

import httpx
import tenacity

from . import _calls
from ._errors import APIError, LacunaError
from ._record import Input
from ._types import Category, Claimed, Dispatch, Lease, Limits, Until, Verdict

T = TypeVar("T")


class Client:
    """Calls one project of a Lacuna server, by default LACUNA_URL with LACUNA_TOKEN.

    Every request is safe to retry and is retried. Times are in seconds.
    """

    def __init__(self, url: str | None = None, token: str | None = None, *, retries: int = _calls.RETRIES) -> None:
        self._http = httpx.Client(**_calls.connection(url, token))
        self._policy = _calls.retry_policy(retries)

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def gate(
        self,
        record: Input,
        handler: Callable[[Dispatch], Input],
        *,
        run_id: str | None = None,
        pipeline: str | None = None,
        limits: Limits | None = None,
        require_model: bool = False,
        fail_on_failed: bool = False,
    ) -> Verdict:
        """Post a record, give each gap to handler, report its work, and repeat until a pass finds nothing.

        Raises NotCompleteError unless the run completes. A handler's exception is logged and reported, and the
        gap comes again until the run's limits are spent. Calling it again for the same run resumes it.
        """
        verdict = self._send(_calls.post(record, run_id, pipeline, limits, require_model, fail_on_failed, claim=True))
        return self._gate(verdict, handler, (limits or {}).get("lease", _calls.GATE_LEASE), _calls.LOOPING)

    def gate_run(self, run_id: str, handler: Callable[[Dispatch], Input]) -> Verdict:
        """Gate a run that the server already has, such as one that a trace made. It also waits while the run does."""
        return self._gate(self.get(run_id), handler, _calls.GATE_LEASE, _calls.UNSETTLED)

    def _gate(
        self, verdict: Verdict, handler: Callable[[Dispatch], Input], seconds: float, going: tuple[str, ...]
    ) -> Verdict:
        run_id = verdict["id"]
        if verdict["status"] in _calls.SPENT:
            self.retry(run_id)
        while (verdict := self.get(run_id, wait=_calls.LONG_POLL))["status"] in going:
            # One at a time, so that a gap which other work has closed meanwhile is not done twice.
            while gaps := self.claim(run_id=run_id, limit=1, lease=seconds, wait=_calls.CLAIM_POLL)["gaps"]:
                self._work(gaps[0], handler, seconds)
        return _calls.unless_complete(verdict)

    def post(
        self,
        record: Input,
        *,
        run_id: str | None = None,
        pipeline: str | None = None,
        limits: Limits | None = None,
        require_model: bool = False,
        fail_on_failed: bool = False,
        draft: bool = False,
        wait: float | None = None,
    ) -> Verdict:
        """Store a run, or a new revision of it. With wait, hold the answer until the pass is done."""
        call = _calls.post(record, run_id, pipeline, limits, require_model, fail_on_failed, draft=draft, wait=wait)
        return self._send(call)

    def add_stages(self, run_id: str, work: Input, *, draft: bool = False) -> Verdict:
        """Add work to a run. With draft it is stored without review."""
        return self._send(_calls.add_stages(run_id, work, draft))

    def review(self, run_id: str) -> Verdict:
        """Queue a pass over a draft."""
        return self._send(_calls.review(run_id))

    def retry(self, run_id: str) -> Verdict:
        """Give an unresolved or errored run fresh rounds and a fresh deadline."""
        return self._send(_calls.retry(run_id))

    def get(self, run_id: str, *, wait: float | None = None, until: Until | None = None) -> Verdict:
        """Return a run's verdict. With wait, hold for at most that long while a pass is under way.

        With until="settled", hold until the run is complete, unresolved or in error. Then wait may be left out.
        """
        if until != "settled" or wait is not None:
            return self._send(_calls.get(run_id, wait, until))
        while (verdict := self.get(run_id, wait=_calls.LONG_POLL, until=until))["status"] not in _calls.SETTLED:
            pass
        return verdict

    def claim(
        self,
        *,
        run_id: str | None = None,
        pipeline: str | None = None,
        category: Category | None = None,
        limit: int = 10,
        lease: float | None = None,
        wait: float | None = None,
    ) -> Claimed:
        """Lease open gaps, perhaps none. With wait, hold until there is one."""
        return self._send(_calls.claim(run_id, pipeline, category, limit, lease, wait))

    def renew(self, lease: Lease, seconds: float) -> None:
        """Make a lease last this long from now. Zero gives the gap back."""
        self._send(_calls.renew(lease, seconds))

    def report(self, gap: Dispatch, work: Input | Exception) -> None:
        """Send the work done for a gap, or why it could not be done. The next pass decides whether it closes."""
        self._send(_calls.report(gap, work))

    def waive(self, gap_id: str, reason: str) -> None:
        """Excuse a gap in its run. It needs a reviewer's token."""
        self._send(_calls.waive(gap_id, reason))

    def _send(self, call: _calls.Call[T]) -> T:
        return call.answer(tenacity.Retrying(**self._policy)(self._http.send, call.request(self._http)))

    def _work(self, lease: Lease, handler: Callable[[Dispatch], Input], seconds: float) -> None:
        try:
            with self._keeping(lease, seconds):
                result = _calls.result(lease, handler(lease))
        except Exception as error:
            self._send(_calls.failure(lease, error))
            return
        try:
            self._send(result)
        except APIError as error:
            if error.status not in _calls.UNREADABLE:
                raise
            self._send(_calls.failure(lease, error))

    @contextlib.contextmanager
    def _keeping(self, lease: Lease, seconds: float) -> Iterator[None]:
        done = threading.Event()

        def renew() -> None:
            while not done.wait(seconds / 3):
                # A lost lease is no reason to abandon work half done: its result still counts.
                with contextlib.suppress(LacunaError):
                    self.renew(lease, seconds)

        renewing = threading.Thread(target=renew, daemon=True)
        renewing.start()
        try:
            yield
        finally:
            done.set()
            renewing.join()
