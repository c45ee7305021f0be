"""Marks labelled answers in the real sandbox, and prints each one's diagnosis. See docs/diagnosis.md.

python -m benchmarks.diagnoses answers.toml [--unlisted] [--json results.json]
"""

import argparse
import copy
import json
import re
import textwrap
import tomllib
from collections import Counter
from dataclasses import asdict, dataclass
from functools import cache, partial
from pathlib import Path

from grader.assignment.checks import load_checks
from grader.common.notebooks import Cell, grade_id, role, text_of
from grader.common.results import Verdict
from grader.judge import Exercise, Student
from grader.judge.check import Check
from grader.sandbox.calls import CELL_FILE, GIVEN_FILE
from grader.sandbox.launcher import Sandbox
from grader.sandbox.limits import Confinement, Limits
from grader.sandbox.session import Session, Step

ROOT = Path(__file__).parents[1]
STUDENT = "instructor"
_FAULT = re.compile(r"\s*# *fault\s*$", re.MULTILINE)


@dataclass(frozen=True)
class Answer:
    """`source` takes the place of one answer cell in the model notebook. Its faulty lines end in `# fault`."""

    exercise: str
    source: str
    cause: str = ""  # what is really wrong, for the reader to compare with the diagnosis
    right: bool = False

    @property
    def lines(self) -> list[str]:
        return textwrap.dedent(self.source).strip("\n").split("\n")

    @property
    def code(self) -> str:
        return "\n".join(_FAULT.sub("", line) for line in self.lines)

    @property
    def faulty_lines(self) -> set[int]:
        return {number for number, line in enumerate(self.lines, 1) if _FAULT.search(line)}


def read_answers(path: Path) -> list[Answer]:
    """A TOML file of `[[answer]]` tables, or a JSON list of objects, with the fields of `Answer`."""
    text = path.read_text(encoding="utf-8")
    rows = json.loads(text) if path.suffix == ".json" else tomllib.loads(text)["answer"]
    return [Answer(**row) for row in rows]


@cache
def _notebooks() -> dict[str, tuple[Path, list[Cell]]]:
    """The folder and the code cells of the source notebook that holds each answer cell."""
    found = {}
    for path in sorted(ROOT.glob("source/*/*.ipynb")):
        cells = [cell for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]
        found.update({grade_id(cell): (path.parent, cells) for cell in cells if role(cell).get("solution")})
    return found


@cache
def _checks(assignment: str) -> dict[str, Check]:
    return load_checks(ROOT, assignment, "diagnoses")


def judge(answer: Answer, sandbox: Sandbox, *, listed: bool) -> Verdict:
    """The verdict on one answer, in a process of its own that has run the model notebook up to its test."""
    folder, cells = _notebooks()[answer.exercise]
    checks, limits = _checks(folder.name), Limits()
    check = copy.copy(checks[answer.exercise])
    if isinstance(check, Exercise) and not listed:
        check.mistakes, check.diagnoses = [], []
    files = {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}
    with Session(sandbox, files, {}, STUDENT, limits) as session:
        for number, cell in enumerate(cells):
            name = grade_id(cell)
            if name == f"test_{answer.exercise}":
                break
            if role(cell).get("grade"):
                continue
            ending = ">" if role(cell).get("solution") else GIVEN_FILE
            source = answer.code if name == answer.exercise else text_of(cell["source"])
            session.run(Step(f"{CELL_FILE}{number}{ending}", source))
        with session.budget(check.seconds or limits.check_seconds) as budget:
            student = Student(STUDENT, partial(session.ask, budget=budget))
            for name, other in checks.items():
                if isinstance(
                    other, Exercise
                ):  # as in grading, the process learns which functions are exercises
                    student.ask({"call": name, "cases": []})
            return check.judge(student)


def outcome(answer: Answer, verdict: Verdict) -> str:
    """What can be told without reading. Whether a named cause is the true one is for a reader to say."""
    if answer.right:
        return "right, full marks" if verdict.full else "RIGHT, REFUSED"
    if verdict.full:
        return "WRONG, FULL MARKS"
    if verdict.listed:
        return "a listed mistake"
    shown = {int(number) for number in re.findall(r"^line (\d+):", verdict.suspect_lines, re.MULTILINE)}
    if shown & answer.faulty_lines:
        return "the faulty line"
    related = {int(number) for number in re.findall(r"^ +line (\d+):", verdict.suspect_lines, re.MULTILINE)}
    if related & answer.faulty_lines:
        return "the faulty line, as a related one"
    if shown:
        return "ANOTHER LINE" if answer.faulty_lines else "a line (none is labelled)"
    return "a symptom alone" if verdict.mistake else "no diagnosis"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument(
        "--unlisted", action="store_true", help="switch off the mistakes that the checks list"
    )
    parser.add_argument("--full", action="store_true", help="print the counterexamples too")
    parser.add_argument("--json", type=Path, help="also write each answer and its verdict to this file")
    options = parser.parse_args()
    answers = read_answers(options.file)
    if unknown := sorted({answer.exercise for answer in answers} - set(_notebooks())):
        parser.error(f"{options.file} names exercises that the course does not have: {', '.join(unknown)}")
    rows = []
    with Sandbox(Confinement(preload=["numpy", "matplotlib.pyplot", "hypothesis"])) as sandbox:
        sandbox.probe()
        for number, answer in enumerate(answers, 1):
            verdict = judge(answer, sandbox, listed=not options.unlisted)
            rows.append({**asdict(answer), "outcome": outcome(answer, verdict), "verdict": asdict(verdict)})
            if not options.full and (verdict.mistake or verdict.suspect_lines):
                verdict.detail, verdict.passed = "", []
            print(f"=== {number}: {rows[-1]['outcome']}", *answer.lines, f"cause: {answer.cause}", sep="\n")
            print(verdict.text(answer.exercise), end="\n\n", flush=True)
    for name, count in Counter(row["outcome"] for row in rows).most_common():
        print(f"{count:5}  {count / len(rows):6.1%}  {name}")
    if options.json:
        options.json.write_text(json.dumps(rows, indent=1), encoding="utf-8")


if __name__ == "__main__":
    main()
