"""Clears the student's own outputs to be shown after a hidden test, which cannot then leak.

Once a process has met hidden material, whatever it prints could repeat it. The marks come from that process.
What feedback shows comes from a second one, which runs only the lines that students have, as Run All does.
"""

from collections import defaultdict, deque
from dataclasses import dataclass

from grader.assignment.released import ReleasedCell
from grader.common.files import digest
from grader.common.notebooks import Cell
from grader.common.results import Verdict
from grader.sandbox.replies import Ran

_REMEMBERED = 4  # for each cell. Choosing among them is all that code which holds a secret can do.
_clean_outcomes: dict[tuple[str, ...], deque[str]] = defaultdict(lambda: deque(maxlen=_REMEMBERED))
_recurring: set[tuple[str, ...]] = set()  # the cells whose latest second run gave nothing new


def _outcome(ran: Ran) -> str:
    return digest([repr(ran.outputs), repr(ran.error and (ran.error.type, ran.error.message))])


def remember_clean(cell: tuple[str, ...], ran: Ran) -> None:
    """Note what one of the released cells gave in a second run."""
    outcome = _outcome(ran)
    if outcome in _clean_outcomes[cell]:
        _recurring.add(cell)
    else:
        _recurring.discard(cell)
        _clean_outcomes[cell].append(outcome)


def is_recurring(cell: tuple[str, ...]) -> bool:
    """If so, its figures are worth drawing in the marked run: a known picture spares the second run."""
    return cell in _recurring


def is_known_clean(cell: tuple[str, ...], ran: Ran) -> bool:
    """Most right answers print the same. What a process with no secret has printed holds none, whoever repeats it."""
    return cell in _clean_outcomes and _outcome(ran) in _clean_outcomes[cell]


@dataclass(frozen=True)
class Trace:
    """One cell's run."""

    original: ReleasedCell | None
    stored: Cell
    ran: Ran
    is_instructors: bool
    verdict: Verdict | None = None
    words: str = ""  # its error, explained with the message quoted

    @property
    def error_type(self) -> str:
        return self.ran.error.type if self.ran.error else ""

    @property
    def has_display(self) -> bool:
        """Such as a figure, of which the marked run may have made no picture."""
        return any(output["output_type"] == "display_data" for output in self.ran.outputs)

    @property
    def failed_in_sight(self) -> bool:
        """Whether it stopped on a line that the student has."""
        hidden = self.original.hidden if self.original and self.is_instructors else frozenset()
        return self.ran.error is not None and not self.ran.stopped and self.ran.error.line not in hidden

    def has_something_to_show(self, *, with_set_up_text: bool) -> bool:
        """Whether it is worth a second run. A line such as "All tests passed!" is not."""
        if self.stored["metadata"]["grader"]["public"] or self.ran.stopped:
            return False
        is_unanswered = self.error_type == "NotImplementedError"
        if self.ran.error and self.ran.error.message and self.failed_in_sight and not is_unanswered:
            return self.verdict is not None or not self.is_instructors or self.has_display
        if not self.original or not self.is_instructors:
            return bool(self.ran.outputs)
        if not has_code(self.original.visible):
            return False
        if self.has_display:
            return True
        texts = [
            output.get("text") or output.get("data", {}).get("text/plain", "") for output in self.ran.outputs
        ]
        lines = [line.strip() for text in texts for line in text.splitlines()]
        is_only_a_score = self.verdict is not None and self.ran.value is not None and len(texts) == 1
        return (
            with_set_up_text
            and not is_only_a_score
            and any(line not in self.original.source for line in lines)
        )


def has_code(source: str) -> bool:
    return any(line.strip() and not line.lstrip().startswith("#") for line in source.split("\n"))


def clear(marked: Trace, clean: Trace) -> None:
    """Give the marked cell what its clean run showed. The two are one if its outcome is known to be clean."""
    notes = marked.stored["metadata"]["grader"]
    has_hidden_lines = marked.is_instructors and marked.original is not None and bool(marked.original.hidden)
    may_replace = not marked.verdict and not has_hidden_lines
    if may_replace and not marked.ran.error and not clean.ran.error:
        marked.stored["outputs"] = clean.stored["outputs"]
        notes["public"] = True
        return
    notes["shown"] = [output for output in clean.stored["outputs"] if output["output_type"] != "error"]
    if may_replace:  # a marker wants the figures too, and the traceback of the run that was marked
        errors = [output for output in marked.stored["outputs"] if output["output_type"] == "error"]
        marked.stored["outputs"] = [*notes["shown"], *errors]
    if clean.words and clean.error_type == marked.error_type and marked.failed_in_sight:
        if marked.verdict:
            marked.verdict.detail = clean.words
        else:
            notes["error"] = clean.words
