"""What grading produces: plain data, passed from the judge to the records and on to the reports."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Verdict:
    """The outcome of one check or test. All text is plain, and is written for the student."""

    earned: float
    possible: float
    passed: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    detail: str = ""  # the counterexample or the cause, laid out for a fixed-width font
    mistake: str = ""  # the name of a recognised mistake
    hint: str = ""
    held: bool = False  # a quiz: only `notice` may be shown until marks are revealed
    notice: str = ""  # says nothing of the key, so it is always shown
    wrong_options: list[str] = field(default_factory=list)
    attention: str = ""  # for the instructor

    @property
    def full(self) -> bool:
        return self.earned >= self.possible

    def text(self, name: str) -> str:
        lines = [
            f"passed   {', '.join(self.passed)}" if self.passed else "",
            f"failed   {', '.join(self.failed)}" if self.failed else "",
            *self.detail.splitlines(),
            self.notice,
            f"{self.mistake} {self.hint}".strip(),
        ]
        heading = f"{name}   {round(self.earned, 2):g} of {self.possible:g}"
        return "\n  ".join([heading, *filter(None, lines)])


@dataclass
class NotebookResult:
    """One notebook of one submission. Dictionaries are keyed by nbgrader's `grade_id`."""

    scores: dict[str, float | None] = field(default_factory=dict)  # None: for a person to mark
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)  # a digest of each answer; "" if left blank
    notes: list[str] = field(default_factory=list)  # repairs, told to the student and the instructor
    attention: list[str] = field(default_factory=list)  # for the instructor to look at
    problem: str = ""  # why it could not be graded; such work has no mark, which is not a mark of 0

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "NotebookResult":
        verdicts = {name: Verdict(**verdict) for name, verdict in stored["verdicts"].items()}
        return cls(**{**stored, "verdicts": verdicts})
