"""Building a run record as the work happens."""

import os
import shlex
import subprocess
import traceback
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from types import TracebackType
from typing import Any, Literal

from ._types import Declared


@dataclass
class Stage:
    """One step of a run. The same name and key again is a retry; another key is a shard.

    As a context manager it is running inside the block, and failed if the block raises.
    """

    name: str
    _: KW_ONLY
    key: str = ""
    status: Literal["success", "failed", "skipped", "not-run", "running"] = "success"
    reason: str = ""
    summary: str = ""
    by: str = ""
    needs: list[str] = field(default_factory=list)
    read: list[str] = field(default_factory=list)
    wrote: list[str] = field(default_factory=list)
    artifacts: list[str] = field(default_factory=list)
    ran: list[dict[str, Any]] = field(default_factory=list)
    covered: dict[str, list[str] | int] = field(default_factory=dict)
    claims: list[dict[str, Any]] = field(default_factory=list)
    messages: list[dict[str, Any]] = field(default_factory=list)

    def run(
        self,
        command: Sequence[str],
        *,
        cwd: str | os.PathLike[str] | None = None,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> subprocess.CompletedProcess[str]:
        """Run a program, without a shell, and record its exit code and output. A failure marks the stage failed."""
        if isinstance(command, str):
            raise TypeError('give the command as a list, such as ["make", "test"]')
        done = subprocess.run(
            command,
            cwd=cwd,
            env=env,
            timeout=timeout,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        spelled = shlex.join(map(str, command))
        self.ran.append({"command": spelled, "exit_code": done.returncode, "output": done.stdout})
        if done.returncode:
            self.status, self.reason = "failed", f"exit code {done.returncode}"
        return done

    def cover(self, dimension: str, *items: str) -> None:
        """Record that the stage covered these items of a dimension."""
        earlier = self.covered.setdefault(dimension, [])
        if isinstance(earlier, int):
            raise TypeError(f"{dimension} is already covered by a count")
        earlier.extend(items)

    def claim(self, text: str, *evidence: str) -> None:
        """Record an assertion, with the paths, URLs or commands of the record that back it."""
        self.claims.append({"text": text, "evidence": list(evidence)})

    def __enter__(self) -> "Stage":
        if self.status == "success":
            self.status = "running"
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if error is not None:
            self.status, self.reason = "failed", describe(error)
        elif self.status == "running":
            self.status = "success"


@dataclass
class Record:
    """A run: what it declared, and its stages in time order."""

    id: str = ""
    _: KW_ONLY
    pipeline: str = ""
    goal: str = ""
    declared: Declared = field(default_factory=Declared)
    stages: list[Stage] = field(default_factory=list)
    context: Any = None

    def stage(self, name: str, *, key: str = "", by: str = "") -> Stage:
        """Add a stage and return it."""
        self.stages.append(Stage(name, key=key, by=by))
        return self.stages[-1]


Input = Record | Stage | Sequence[Stage] | Mapping[str, Any] | bytes | Path | Sequence[Path]
"""An account of work: objects, a record as a dict, or files in any format that Lacuna reads."""


def describe(error: BaseException) -> str:
    return "".join(traceback.format_exception_only(error)).strip()


def to_json(value: object) -> object:
    """Convert what the json module cannot."""
    if isinstance(value, Record | Stage):
        return {key: item for key, item in vars(value).items() if item}
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"a record cannot hold a {type(value).__name__}")
