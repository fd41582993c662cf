from ._types import Verdict


class LacunaError(Exception):
    """The base of this package's errors."""


class UnreachableError(LacunaError):
    """No answer came from the server, retries included."""


class APIError(LacunaError):
    """The server refused a request."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(status, detail)
        self.status = status
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.detail} (HTTP {self.status})"


class NotCompleteError(LacunaError):
    """A run ended in any status but complete."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict)
        self.verdict = verdict

    def __str__(self) -> str:
        heading = f"run {self.verdict['id']} is {self.verdict['status']}"
        if reason := self.verdict.get("reason"):
            heading += f": {reason}"
        return "\n".join([heading, *(f"- {gap['action']}" for gap in self.verdict["gaps"])])


class WebhookError(LacunaError):
    """A delivery is not signed with the secret, or is too old."""
