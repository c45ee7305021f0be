"""What every check has in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from grader.judge.cases import Cases
from grader.judge.student import Student
from grader.results import Verdict

Model = str | Callable[..., Any]


class Check(ABC):
    """One graded item. It takes its name from the variable that holds it in `checks/<assignment>.py`."""

    name = ""
    points: float
    held = False  # marks stay out of feedback until they are revealed
    seconds: float | None = None  # in place of the course's `check_seconds`

    @abstractmethod
    def judge(self, student: Student) -> Verdict: ...

    @abstractmethod
    def model(self) -> Model:
        """The model answer: source text, or a function whose body is the answer."""

    def case_sets(self) -> list[Cases]:
        return []
