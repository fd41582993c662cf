"""Gate a pipeline on Lacuna: post a run, do what it left out, and loop until nothing is absent."""

from ._async import AsyncClient
from ._errors import APIError, LacunaError, NotCompleteError, UnreachableError, WebhookError
from ._record import Input, Record, Stage
from ._sync import Client
from ._types import Claimed, Declared, Dispatch, Expects, Gap, Lease, Limits, RunSummary, Status, Verdict
from ._webhook import GapEvent, OtherEvent, RunEvent, verify_webhook

__all__ = [
    "APIError",
    "AsyncClient",
    "Claimed",
    "Client",
    "Declared",
    "Dispatch",
    "Expects",
    "Gap",
    "GapEvent",
    "Input",
    "LacunaError",
    "Lease",
    "Limits",
    "NotCompleteError",
    "OtherEvent",
    "Record",
    "RunEvent",
    "RunSummary",
    "Stage",
    "Status",
    "UnreachableError",
    "Verdict",
    "WebhookError",
    "verify_webhook",
]
