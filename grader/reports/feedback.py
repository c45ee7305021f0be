"""One notebook's feedback page. It is built from a list of what may be shown, so nothing else can leak."""

from dataclasses import dataclass, field
from typing import Any

from grader import safe
from grader.course import Course
from grader.notebooks import Cell, Notebook, grade_id, role, text_of
from grader.records.standing import Mark, NotebookStanding, Standing
from grader.reports.html import number, template
from grader.results import NotebookResult, Verdict
from grader.times import show_time

_SIGNS = {"full": "✓", "part": "◐", "none": "✗", "held": "…", "waiting": "…"}


@dataclass
class Item:
    """A graded cell, with the student's work that leads up to it."""

    index: int
    title: str = "Other cells"
    points: float | None = None
    score: float | None = None
    held: bool = False
    verdict: Verdict | None = None
    by_hand: str = ""
    parts: list[tuple[str, Any]] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)

    @property
    def state(self) -> str:
        if self.held or self.score is None:
            return "held" if self.held else "waiting"
        return "full" if self.score >= (self.points or 0) else "part" if self.score > 0 else "none"

    @property
    def needs_reading(self) -> bool:
        notice = self.verdict and self.verdict.notice
        return bool(self.state in ("part", "none") or self.comments or self.errors or notice)

    @property
    def sign(self) -> str:
        return _SIGNS[self.state]

    @property
    def summary(self) -> str:
        said = {"held": "held, out", "waiting": "to be marked, out"}.get(self.state, number(self.score))
        return f"{said} of {number(self.points)}"


def _add_work(item: Item, cell: Cell) -> None:
    """Only what the engine cleared is shown: a cell without our metadata shows no test and no output."""
    cleared = cell["metadata"].get("grader", {})
    is_code, theirs = cell["cell_type"] == "code", role(cell).get("solution") or cleared.get("own")
    if "error" in cleared:
        item.errors.append(cleared["error"])
    if theirs:
        source = text_of(cell["source"])
        item.parts.append(("code", source) if is_code else ("markdown", safe.markdown(source)))
        item.parts += [("output", data) for data in safe.attachments(cell.get("attachments")).values()]
    elif role(cell).get("task") and "visible" in cleared:
        item.parts.append(("code" if is_code else "markdown", cleared["visible"]))
    if cleared.get("public") and (theirs or role(cell).get("grade")):
        for output in cell.get("outputs", []):
            if output["output_type"] != "error":
                item.parts.append(("output", output.get("data") or {"text/plain": output.get("text", "")}))


def _grade(item: Item, cell: Cell, mark: Mark, verdict: Verdict | None, revealed: bool) -> None:
    item.title = cell["metadata"].get("grader", {}).get("check") or grade_id(cell)
    item.points, item.score, item.verdict = float(role(cell).get("points", 0)), mark.score, verdict
    if verdict and verdict.held and not revealed:
        item.held, item.score, item.verdict = True, None, Verdict(0, 0, notice=verdict.notice)
    elif mark.manual is not None and verdict:
        item.by_hand = f"Your instructor set this mark by hand; the automatic mark was {number(mark.auto)}."
    if mark.extra and not item.held:
        item.by_hand += f" Includes {number(mark.extra)} of extra credit."


def _items(
    notebook: Notebook,
    result: NotebookResult,
    marks: dict[str, Mark],
    comments: dict[str, str],
    revealed: bool,
) -> list[Item]:
    items = [Item(0)]
    for cell in notebook["cells"]:
        item, name = items[-1], grade_id(cell)
        if not result.problem:
            _add_work(item, cell)
        if name in comments:
            item.comments.append(safe.markdown(comments[name]))
        if name in marks:
            _grade(item, cell, marks[name], result.verdicts.get(name), revealed)
            items.append(Item(len(items)))
    if result.problem:
        return [item for item in items if item.score is not None or item.comments]
    return [item for item in items if item.points is not None or item.parts or item.errors or item.comments]


def _days(count: int) -> str:
    return f"{count} day{'s' * (count != 1)}"


def _facts(course: Course, standing: Standing, penalty: float, held: bool) -> list[tuple[str, str]]:
    facts = [("Student", standing.student)]
    if standing.record:
        facts.append(("Attempt", f"{standing.record.attempt}. {standing.record.attempt_note}".rstrip(". ")))
    if standing.timestamp:
        facts.append(("Received", show_time(standing.timestamp, course.timezone)))
    extended = " (with your extension)" if standing.extension else ""
    facts.append(
        (
            "Deadline",
            show_time(standing.deadline, course.timezone) + extended if standing.deadline else "none",
        )
    )
    if standing.days_late:
        late = [_days(standing.days_late)]
        if standing.free_days:
            late.append(f"{standing.free_days} covered by your free late days")
        if (
            held and standing.days_late > standing.free_days
        ):  # a penalty can be capped at the score, and so reveal it
            late.append("any penalty will be taken off when the quiz marks appear")
        elif penalty:
            late.append(f"a penalty of {number(penalty)} points is taken off above")
        facts.append(("Late", "; ".join(late)))
    return facts


def render(
    course: Course,
    name: str,
    notebook: Notebook,
    result: NotebookResult,
    marks: dict[str, Mark],
    standing: Standing,
    *,
    revealed: bool,
) -> str:
    """The page for the notebook `name`, from its autograded copy."""
    own: NotebookStanding = standing.notebooks[name]
    items = _items(notebook, result, marks, own.comments, revealed)
    held = sum(item.points or 0.0 for item in items if item.held)
    any_held = any(item.held for item in items)
    score = sum(item.score or 0.0 for item in items)
    penalty = 0.0 if any_held else own.penalty or 0.0
    return template("feedback.html").render(
        name=name,
        items=items,
        total=score - penalty,
        possible=own.max_score - held,
        held=held,
        waiting=sum(item.points or 0.0 for item in items if item.state == "waiting"),
        problem=result.problem if own.unmarked else "",
        notes=result.notes,
        facts=_facts(course, standing, penalty, any_held),
    )
