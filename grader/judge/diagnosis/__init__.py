"""Works out what is wrong with a function when no listed mistake fits. Nothing here changes a mark."""

from collections.abc import Callable
from typing import Any

from grader.common.results import Verdict
from grader.judge.aspects import AspectResults
from grader.judge.diagnosis.edits import SearchResult, search
from grader.judge.diagnosis.inputs import passes_either_way, shared_by_failures
from grader.judge.diagnosis.intermediates import Line
from grader.judge.diagnosis.places import wrong_entries, wrong_parts
from grader.judge.diagnosis.results import fails_mostly, results_of, sample_of
from grader.judge.diagnosis.symptoms import symptom_of
from grader.judge.mistakes import Diagnosis, inherited_from
from grader.judge.student import Function, is_list_of
from grader.sandbox.search.program import ELSEWHERE, code_of
from grader.sandbox.search.requests import unused_parameters
from grader.sandbox.stopped import Stopped

KEEPS_STATE = Diagnosis(
    "Your function keeps something from one call to the next.",
    "Its first call is right. Which value outlives that call? Globals and default arguments do.",
)


def diagnose(
    verdict: Verdict, f: Function, tested: AspectResults, reference: Callable[..., Any], parameters: list[str]
) -> None:
    """Fill in the verdict's mistake, hint, clues and suspect lines, as far as the evidence goes."""
    uses, reaches, unused, can_search = _outline(f)
    if not f.student.lost_marks.isdisjoint(uses):
        return  # the fault is likely to be in that other function, which has its own feedback
    if failed := sorted(name for name in f.student.lost_marks if name in reaches):
        verdict.notice += f" Through other functions, this uses {inherited_from(failed)}"
        return
    finding = search(f, tested, reference) if can_search else SearchResult()
    if finding.keeps_state:
        verdict.mistake, verdict.hint = KEEPS_STATE.mistake, KEEPS_STATE.hint
        return
    results = results_of(f, tested, parameters)
    sample = sample_of(results)
    candidates = [
        _ignored_argument(f, tested, unused, reference, parameters),
        symptom_of(sample, fails_mostly=fails_mostly(results, tested)),
        wrong_parts(results),
        wrong_entries(sample),
        shared_by_failures(f, tested, reference),
    ]
    found = [diagnosis for diagnosis in candidates if diagnosis]
    if found:
        verdict.mistake, verdict.hint = found[0].mistake, found[0].hint
        verdict.clues = [diagnosis.mistake for diagnosis in found[1:3]]
    if finding.lines:
        verdict.clues.append(finding.claim)
        verdict.suspect_lines = _laid_out(finding)


def _row(line: Line) -> str:
    number, text = line
    return f"in another cell:  {text}" if number == ELSEWHERE else f"line {number}:  {text}"


def _laid_out(finding: SearchResult) -> str:
    rows = list(map(_row, finding.lines))
    ending = "s" if len(rows) == 1 else ""
    for heading, lines in (
        (f"which depend{ending} on", finding.related.sources),
        (f"which affect{ending}", finding.related.affected),
    ):
        if lines:
            rows += [heading, *(f"  {_row(line)}" for line in lines)]
    return "\n".join(rows)


def _outline(f: Function) -> tuple[list[str], list[str], list[int], bool]:
    try:
        reply = f.student.ask({"outline": f.name})
    except Stopped:
        reply = None
    match reply:
        case [uses, reaches, unused, bool(can_search)]:
            if is_list_of(str, uses) and is_list_of(str, reaches) and is_list_of(int, unused):
                return uses, reaches, unused, can_search
    return [], [], [], False


def _ignored_argument(
    f: Function,
    tested: AspectResults,
    unused: list[int],
    reference: Callable[..., Any],
    parameters: list[str],
) -> Diagnosis | None:
    code = code_of(reference)
    if not unused or not code:
        return None
    ignored = set(unused) - set(unused_parameters(code))
    suspected = [name for position, name in enumerate(parameters) if position in ignored]
    names = [f"`{name}`" for name in suspected if not passes_either_way(f, tested, reference, name)]
    if not names:
        return None
    return Diagnosis(f"Your function never uses {' or '.join(names)}.", "Should the result depend on it?")
