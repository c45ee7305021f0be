"""Code to paste for a broken identity. The identity stays with the judge, so the code repeats its calls.

An identity sees only the results of its calls. So any function that gives the same results breaks it too,
and no right function gives them.
"""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from grader.judge import fingerprint as fingerprint_module
from grader.judge.aspects import Aspect, Failure, Unexplained
from grader.judge.counterexample import PASTED, call_lines, literal, script
from grader.judge.fingerprint import fingerprint
from grader.judge.student import Function, Outcome
from grader.sandbox import wire

RECORD = "result = {}\nfingerprints.append(fingerprint(result))"
RECORD_UNLESS_REFUSED = (
    f"try:\n{textwrap.indent(RECORD, '    ')}\nexcept Exception as error:\n    print(error)"
)
EACH_GENERATOR = wire.Code("np.random.default_rng(each_seed)")
UNREPEATABLE = "Two calls with equal arguments gave different results."
PASSED = (
    "These are not the results that failed. If you have changed your function, submit it to have it checked."
)


@dataclass
class _Run:
    """Calls that differ only in the seed of a generator."""

    first: bytes
    template: bytes  # the arguments, with EACH_GENERATOR for the generator
    seeds: list[int]


def _runs(cases: list[bytes]) -> list[_Run]:
    runs: list[_Run] = []
    for case in cases:
        arguments = list(wire.decode_trusted(case, live=False))
        seeds = []
        for position, argument in enumerate(arguments):
            if isinstance(argument, wire.Rng):
                seeds, arguments[position] = [argument.seed], EACH_GENERATOR
                break
        template = wire.encode(tuple(arguments))
        if seeds and runs and runs[-1].template == template:
            runs[-1].seeds += seeds
        else:
            runs.append(_Run(first=case, template=template, seeds=seeds))
    return runs


@cache
def _opening() -> str:
    _, _, code = inspect.getsource(fingerprint_module).partition("\n\n")
    return f"{code}\n\nfingerprints = []"


@dataclass(frozen=True)
class Replay:
    """`earlier` is the calls to make first, for a function that keeps state."""

    f: Function
    reference: Callable[..., Any]
    parameters: list[str]
    earlier: list[bytes]

    def paste(self, aspect: Aspect, failure: Failure) -> str:
        """It is "" if the calls hold a whole data set, or if the fault may be the check's."""
        if isinstance(failure.why, Unexplained) or not failure.calls:
            return ""
        if case := self._unrepeatable_call():  # no other failure of such a function would come again
            return self._script(_runs([case, case]), RECORD, "len(set(fingerprints)) == 1", UNREPEATABLE)
        cases = [*dict.fromkeys(failure.calls), *(case for case in failure.calls if case in self.f.repeats)]
        runs = _runs(cases)
        if sum(len(line) for run in runs for line in self._lines(run, RECORD)) > PASTED:
            return ""
        refused = {case for case in cases if self._is_refused(aspect, case)}
        outcomes = [self._outcome(case) for case in cases]
        for case, outcome in zip(cases, outcomes, strict=True):
            if outcome.raised and case not in refused:
                return self._script(_runs([case]), RECORD)
        yours = [fingerprint(outcome.value) for outcome in outcomes if not outcome.raised]
        condition = f"fingerprint(fingerprints) != {fingerprint(yours)!r}"
        one_result_for_all_seeds = len(runs) == 1 and len(set(yours)) == 1 and not refused
        if one_result_for_all_seeds and len({fingerprint(aspect.expected(case)) for case in cases}) > 1:
            condition = "len(set(fingerprints)) > 1"  # a cache may hold another result in the notebook
        form = RECORD_UNLESS_REFUSED if refused else RECORD
        return self._script(runs, form, condition, f'"{aspect.label}" fails.\n{failure.why}')

    def _outcome(self, case: bytes) -> Outcome:
        return self.f.seen.get(case) or self.f.repeats[case]

    def _unrepeatable_call(self) -> bytes | None:
        """One that the check made twice, with different results, where the reference gives equal ones."""
        for case, outcome in self.f.repeats.items():
            first = self._outcome(case)
            if first.raised or outcome.raised or fingerprint(first.value) == fingerprint(outcome.value):
                continue
            if len({fingerprint(self.reference(*wire.decode_trusted(case))) for _ in range(2)}) == 1:
                return case
        return None

    @staticmethod
    def _is_refused(aspect: Aspect, case: bytes) -> bool:
        """Whether the reference raises an error on these arguments, so that a right function may."""
        try:
            aspect.expected(case)
        except Exception:
            return True
        return False

    def _lines(self, run: _Run, form: str) -> list[str]:
        if len(run.seeds) < 2:
            return call_lines(self.f.name, run.first, self.parameters, form)
        consecutive = range(run.seeds[0], run.seeds[0] + len(run.seeds))
        seeds = repr(consecutive) if run.seeds == list(consecutive) else literal(run.seeds)
        body = "\n".join(call_lines(self.f.name, run.template, self.parameters, form))
        return [f"for each_seed in {seeds}:", textwrap.indent(body, "    ")]

    def _script(self, runs: list[_Run], form: str, condition: str = "", message: str = "") -> str:
        lines = [_opening()]
        for case in self.earlier:
            lines += call_lines(self.f.name, case, self.parameters, "{}")
        for run in runs:
            lines += self._lines(run, form)
        if condition:
            lines.append(f"assert {condition}, (")
            lines += [f"    {line!r}" for line in message.splitlines(keepends=True)]
            lines += [")", f"print({PASSED!r})"]
        return script(lines)
