from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from standardwebhooks import Webhook, WebhookVerificationError

from ._errors import WebhookError
from ._types import Dispatch, RunSummary


@dataclass(frozen=True)
class _Event:
    id: str
    """The same on each delivery of one event. Delivery is at least once, so skip an id already handled."""
    type: str
    timestamp: str


@dataclass(frozen=True)
class GapEvent(_Event):
    """gap.dispatched: a gap needs work."""

    gap: Dispatch


@dataclass(frozen=True)
class RunEvent(_Event):
    """run.completed, run.unresolved or run.errored."""

    run: RunSummary


@dataclass(frozen=True)
class OtherEvent(_Event):
    """A test event, or a type newer than this package. Accept and ignore it."""

    data: Any


def verify_webhook(secret: str, body: bytes, headers: Mapping[str, str]) -> GapEvent | RunEvent | OtherEvent:
    """Read a delivery from its exact bytes. Raises WebhookError unless it was signed with secret just now."""
    secret = secret.strip()
    if not secret.removeprefix("whsec_"):
        raise ValueError("the webhook secret is empty")
    webhook, named = Webhook(secret), {name.lower(): value for name, value in headers.items()}
    try:
        envelope = webhook.verify(body, named)
    except (WebhookVerificationError, ValueError) as error:
        raise WebhookError(str(error)) from error
    parts = named["webhook-id"], envelope["type"], envelope["timestamp"], envelope.get("data")
    if envelope["type"] == "gap.dispatched":
        return GapEvent(*parts)
    if envelope["type"] in ("run.completed", "run.unresolved", "run.errored"):
        return RunEvent(*parts)
    return OtherEvent(*parts)
