"""The API's documents. They stay plain dicts, so they fit any framework's state and keep unknown keys."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

Status = Literal["reviewing", "incomplete", "waiting", "complete", "unresolved", "error"]
Until = Literal["reviewed", "settled"]
Category = Literal[
    "capability-never-ran",
    "claim-without-evidence",
    "source-listed-not-read",
    "subset-coverage",
    "authored-not-executed",
    "request-not-done",
    "commitment-dropped",
]


class Declared(TypedDict, total=False):
    """What a run must do. A capability is a name, or {"name": ..., "targets": ...}."""

    capabilities: Sequence[str | Mapping[str, Any]]
    sources: Sequence[str]
    targets: Mapping[str, Sequence[str] | int]
    checks: Sequence[str]


class Limits(TypedDict, total=False):
    """When a run becomes unresolved, and how long a claim lasts. Times are in seconds."""

    max_rounds: int
    max_stalled_rounds: int
    max_dispatch: int
    deadline: float
    lease: float


class Place(TypedDict, total=False):
    file: str
    line: int
    pointer: str
    time: str


class _ExpectsOptional(TypedDict, total=False):
    targets: list[str]
    keys: list[str]
    dimension: str
    stage: str
    count: int
    passing: bool
    whole: bool


class Expects(_ExpectsOptional):
    """The typed action that would close a gap."""

    kind: str


class Absence(TypedDict):
    """One missing thing, such as a locale, a test file or a shard."""

    fingerprint: str
    action: str


class _GapOptional(TypedDict, total=False):
    absences: list[Absence]
    related: list[Place]
    by: str
    labels: list[str]
    needs: list[str]


class Gap(_GapOptional):
    """What one piece of work would supply."""

    id: str
    category: Category
    action: str
    evidence: str
    quote: str
    severity: Literal["high", "medium", "low"]
    classification: Literal["auto-fixable", "manual-review"]
    expects: Expects
    fingerprint: str
    at: Place
    found_by: str
    rule: str


class _InPipeline(TypedDict, total=False):
    pipeline: str


class _Traced(TypedDict, total=False):
    traceparent: str


class Dispatch(Gap, _InPipeline, _Traced):
    """A gap as a worker receives it, by webhook or by claim."""

    run_id: str
    revision: int
    attempt: int


class Lease(Dispatch):
    """A claimed gap, which no other worker gets until the lease expires."""

    lease_id: str
    lease_expires_at: str


class _ClaimedOptional(TypedDict, total=False):
    run_status: Status


class Claimed(_ClaimedOptional):
    """The answer to a claim. `run_status` is set when it named a run and got nothing."""

    gaps: list[Lease]


class _RunOptional(_InPipeline, total=False):
    reason: str


class _Run(_RunOptional):
    id: str
    status: Status
    revision: int
    round: int
    checked: int


# "pass" is a keyword, so the class syntax cannot declare it.
_Passed = TypedDict("_Passed", {"pass": int})


class RunSummary(_Run, _Passed):
    """A verdict in short."""

    open_gaps: int
    failed: list[dict[str, Any]]


class _VerdictOptional(TypedDict, total=False):
    warnings: list[dict[str, Any]]
    notice: str
    more_gaps: int


class Verdict(_Run, _Passed, _VerdictOptional):
    """Where a run stands. Only the status "complete" opens the gate."""

    critics: list[str]
    gaps: list[Gap]
    resolved: list[Gap]
    dropped: list[dict[str, Any]]
    excused: list[dict[str, Any]]
    unverifiable: list[dict[str, Any]]
    failed: list[dict[str, Any]]
    usage: dict[str, Any]
