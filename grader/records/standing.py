"""Where a student stands on an assignment, as the gradebook has it. The reports are made from these."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta


@dataclass(frozen=True)
class Mark:
    """One graded cell."""

    auto: float | None
    manual: float | None = None
    extra: float | None = None
    needs_manual: bool = False

    @property
    def score(self) -> float | None:
        base = self.auto if self.manual is None else self.manual
        return None if base is None else base + (self.extra or 0.0)


@dataclass
class NotebookStanding:
    key: str
    score: float  # before the penalty
    max_score: float
    penalty: float | None = None
    needs_manual: bool = False
    unmarked: bool = False  # some cell has no mark at all, so `score` is not final
    problem: str = ""  # why it could not be graded
    attention: list[str] = field(default_factory=list)
    by_hand: dict[str, tuple[float | None, float | None]] = field(default_factory=dict)  # mark, extra credit
    comments: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Record:
    """See `schema.record`."""

    stamp: str
    content: str
    version: str
    attempt: int
    attempt_note: str
    digest: str
    logged: str | None
    page: str | None


@dataclass
class Standing:
    key: str
    assignment: str
    student: str
    timestamp: datetime | None
    due: datetime | None  # the class's deadline
    extension: timedelta | None
    record: Record | None  # None if only stock nbgrader has graded it
    notebooks: dict[str, NotebookStanding] = field(default_factory=dict)
    days_late: int = 0  # these two are set by `deadlines.count_lateness`
    free_days: int = 0

    @property
    def deadline(self) -> datetime | None:
        return self.due and self.due + (self.extension or timedelta())

    @property
    def score(self) -> float:
        return sum(notebook.score for notebook in self.notebooks.values())

    @property
    def penalty(self) -> float:
        return sum(notebook.penalty or 0.0 for notebook in self.notebooks.values())

    @property
    def unresolved(self) -> bool:
        """Whether part of it has no mark yet. Such work is never reported as a 0."""
        return any(notebook.unmarked for notebook in self.notebooks.values())
