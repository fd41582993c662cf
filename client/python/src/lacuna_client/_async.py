import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import httpx
import tenacity

from . import _calls
from ._errors import APIError, LacunaError
from ._record import Input
from ._types import Category, Claimed, Dispatch, Lease, Limits, Until, Verdict

T = TypeVar("T")
_Handler = Callable[[Dispatch], Awaitable[Input]]


class AsyncClient:
    """Client for asyncio. Each method does what Client's does."""

    def __init__(self, url: str | None = None, token: str | None = None, *, retries: int = _calls.RETRIES) -> None:
        self._http = httpx.AsyncClient(**_calls.connection(url, token))
        self._policy = _calls.retry_policy(retries)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> "AsyncClient":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def gate(
        self,
        record: Input,
        handler: _Handler,
        *,
        run_id: str | None = None,
        pipeline: str | None = None,
        limits: Limits | None = None,
        require_model: bool = False,
        fail_on_failed: bool = False,
        parallel: int = 1,
    ) -> Verdict:
        """Run the whole loop, as Client.gate does, handling up to `parallel` gaps at once."""
        posting = _calls.post(record, run_id, pipeline, limits, require_model, fail_on_failed, claim=True)
        verdict = await self._send(posting)
        seconds = (limits or {}).get("lease", _calls.GATE_LEASE)
        return await self._gate(verdict, handler, seconds, parallel, _calls.LOOPING)

    async def gate_run(self, run_id: str, handler: _Handler, *, parallel: int = 1) -> Verdict:
        return await self._gate(await self.get(run_id), handler, _calls.GATE_LEASE, parallel, _calls.UNSETTLED)

    async def _gate(
        self, verdict: Verdict, handler: _Handler, seconds: float, parallel: int, going: tuple[str, ...]
    ) -> Verdict:
        run_id = verdict["id"]
        if verdict["status"] in _calls.SPENT:
            await self.retry(run_id)
        while (verdict := await self.get(run_id, wait=_calls.LONG_POLL))["status"] in going:
            await self._drain_all(run_id, handler, seconds, max(parallel, 1))
        return _calls.unless_complete(verdict)

    async def post(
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
        call = _calls.post(record, run_id, pipeline, limits, require_model, fail_on_failed, draft=draft, wait=wait)
        return await self._send(call)

    async def add_stages(self, run_id: str, work: Input, *, draft: bool = False) -> Verdict:
        return await self._send(_calls.add_stages(run_id, work, draft))

    async def review(self, run_id: str) -> Verdict:
        return await self._send(_calls.review(run_id))

    async def retry(self, run_id: str) -> Verdict:
        return await self._send(_calls.retry(run_id))

    async def get(self, run_id: str, *, wait: float | None = None, until: Until | None = None) -> Verdict:
        if until != "settled" or wait is not None:
            return await self._send(_calls.get(run_id, wait, until))
        while (verdict := await self.get(run_id, wait=_calls.LONG_POLL, until=until))["status"] not in _calls.SETTLED:
            pass
        return verdict

    async def claim(
        self,
        *,
        run_id: str | None = None,
        pipeline: str | None = None,
        category: Category | None = None,
        limit: int = 10,
        lease: float | None = None,
        wait: float | None = None,
    ) -> Claimed:
        return await self._send(_calls.claim(run_id, pipeline, category, limit, lease, wait))

    async def renew(self, lease: Lease, seconds: float) -> None:
        await self._send(_calls.renew(lease, seconds))

    async def report(self, gap: Dispatch, work: Input | Exception) -> None:
        await self._send(_calls.report(gap, work))

    async def waive(self, gap_id: str, reason: str) -> None:
        await self._send(_calls.waive(gap_id, reason))

    async def _send(self, call: _calls.Call[T]) -> T:
        return call.answer(await tenacity.AsyncRetrying(**self._policy)(self._http.send, call.request(self._http)))

    async def _drain_all(self, run_id: str, handler: _Handler, seconds: float, parallel: int) -> None:
        """Handlers still at work when the server gives the run up, as at its deadline, are cancelled."""
        workers = [asyncio.create_task(self._drain(run_id, handler, seconds)) for _ in range(parallel)]
        watching = asyncio.create_task(self._until_given_up(run_id))
        draining: asyncio.Future[Any] = asyncio.gather(*workers)
        try:
            await asyncio.wait([draining, watching], return_when=asyncio.FIRST_COMPLETED)
            if not watching.done() or not watching.result():
                await draining
        finally:
            await _cancel(watching, draining, *workers)

    async def _until_given_up(self, run_id: str) -> bool:
        """Hold until the run settles, and return whether it ended short of complete."""
        return (await self.get(run_id, until="settled"))["status"] != "complete"

    async def _drain(self, run_id: str, handler: _Handler, seconds: float) -> None:
        while True:
            claimed = await self.claim(run_id=run_id, limit=1, lease=seconds, wait=_calls.CLAIM_POLL)
            if claimed["gaps"]:
                await self._work(claimed["gaps"][0], handler, seconds)
            elif claimed.get("run_status") not in _calls.LOOPING:
                return

    async def _work(self, lease: Lease, handler: _Handler, seconds: float) -> None:
        renewing = asyncio.create_task(self._keep(lease, seconds))
        try:
            result = _calls.result(lease, await handler(lease))
        except Exception as error:
            await self._send(_calls.failure(lease, error))
            return
        finally:
            await _cancel(renewing)
        try:
            await self._send(result)
        except APIError as error:
            if error.status not in _calls.UNREADABLE:
                raise
            await self._send(_calls.failure(lease, error))

    async def _keep(self, lease: Lease, seconds: float) -> None:
        while True:
            await asyncio.sleep(seconds / 3)
            # A lost lease is no reason to abandon work half done: its result still counts.
            with contextlib.suppress(LacunaError):
                await self.renew(lease, seconds)


async def _cancel(*tasks: asyncio.Future[Any]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
