"""A proof as a chain of equal expressions, in which every step is checked against the rule that it names."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from grader.common.results import Verdict
from grader.judge.check import Check, Model
from grader.judge.diagnosis.proofs import slip_in
from grader.judge.equality import alike, fingerprint, spelled_out, tidy
from grader.judge.expressions import Node
from grader.judge.forms import ProofForm
from grader.judge.mistakes import Diagnosis
from grader.judge.parsing import Notation
from grader.judge.quiz import Question
from grader.judge.reading import Unreadable
from grader.judge.rules import Facts, Rule, parse_equation
from grader.judge.student import Student

_STARTS: tuple[set[str], ...] = ({"start"}, {"given"}, {"begin"}, set())


class Flaw(Exception):
    """What is wrong with a proof: where, and why."""

    def __init__(self, place: str, why: Diagnosis) -> None:
        super().__init__(f"{place} {why.mistake} {why.hint}")
        self.place, self.why = place, why


def _stems(name: str) -> frozenset[str]:
    """So that "distribute", "Distributivity" and "by the distributive law" name one rule."""
    words = re.findall(r"[^\W_]+", name[:100].casefold())
    return frozenset(word[:5] for word in words) - {"of", "the", "by"}


class Derivation(Question):
    held = False

    def __init__(
        self,
        claim: str,
        *,
        notation: Notation,
        rules: Mapping[str, Rule],
        model: Sequence[tuple[str, str]],
        points: float,
    ) -> None:
        self.points, self._notation, self._model = points, notation, model
        self.form = ProofForm(notation)
        self._ends = parse_equation(claim, notation)
        self._end_texts = [side.strip() for side in claim.split("=")]
        self._rules = {names.split("|")[0].strip(): rule for names, rule in rules.items()}
        self._aliases: list[tuple[frozenset[str], str]] = []
        for names, name in zip(rules, self._rules, strict=True):
            self._aliases += [(_stems(alias), name) for alias in names.split("|")]
        self._fault = lru_cache(maxsize=1024)(self._find_fault)  # a class's proofs share most of their steps
        try:
            self._check(list(model))
        except Flaw as flaw:
            raise ValueError(f"the model proof of {claim} fails. {flaw}") from None

    def model(self) -> Model:
        lines = [", ".join(json.dumps(text, ensure_ascii=False) for text in line) for line in self._model]
        return "\n".join([f"{self.name} = [", *(f"    ({line})," for line in lines), "]"])

    def mark(self, student: Student, *answers: Any) -> Verdict:
        try:
            self._check(self.form.read(answers[0]))
        except Flaw as flaw:
            return Verdict(0.0, self.points, detail=flaw.place, mistake=flaw.why.mistake, hint=flaw.why.hint)
        return Verdict(self.points, self.points)

    def _end_at(self, text: str) -> int | None:
        """Which side of the claim a line is, if either. Failing that, `h h` is taken for `h^2`."""
        with suppress(Unreadable):
            node = self._notation.parse(text)
            for written in (lambda node: node, spelled_out):
                for side, end in enumerate(self._ends):
                    if alike(written(node), written(end), self._notation.matrices):
                        return side
        return None

    def _check(self, lines: list[tuple[str, str]]) -> None:
        first, last = self._end_at(lines[0][0]), self._end_at(lines[-1][0])
        states_start = first is not None and (len(lines) > 1 or _stems(lines[0][1]) in _STARTS)
        start = first if first is not None and states_start else int(last == 0)
        shown, before = self._end_texts[start], self._ends[start]
        for number, (text, rule) in enumerate(lines, 1):
            why = None
            try:
                after = self._notation.parse(text)
                if number > 1 or not states_start:
                    why = self._fault(before, after, _stems(rule), opening=number == 1)
            except Unreadable as error:
                why = Diagnosis("", str(error))  # it may quote the student, so it is no mistake to count
            text = " ".join(text[:300].split())
            if why:
                step = f"from  {shown}\nto    {text}\nby    {' '.join(rule[:60].split()) or '(no rule)'}"
                raise Flaw(f"Line {number} is the first bad step.\n{step}", why)
            shown, before = text, after
        if last != 1 - start:
            why = Diagnosis(
                "The proof is unfinished.", f"Carry on until you reach {self._end_texts[1 - start]}."
            )
            raise Flaw(f"No step is wrong, but the chain stops at {shown}", why)

    def _named(self, words: frozenset[str]) -> str:
        same = {name for stems, name in self._aliases if stems == words}
        near = {name for stems, name in self._aliases if words and (stems <= words or words <= stems)}
        if len(same or near) != 1:
            raise Unreadable(f"Name exactly one of the rules: {', '.join(self._rules)}.")
        return (same or near).pop()

    def _find_fault(
        self, before: Node, after: Node, words: frozenset[str], *, opening: bool
    ) -> Diagnosis | None:
        """Why the step is bad; None if it is good."""
        is_rule = any(words == stems for stems, _ in self._aliases)
        if opening and words in _STARTS and not is_rule:
            if self._defines(before, after):
                return None
            return Diagnosis("", f"Start from one side of the claim: {' or '.join(self._end_texts)}.")
        name = self._named(words)
        self._refuse_division_by_zero(after)
        if before == after or self._rules[name].allows(before, after, self._notation):
            return None
        return self._why_not(before, after, name)

    def _why_not(self, before: Node, after: Node, name: str) -> Diagnosis:
        notation, matrices = self._notation, self._notation.matrices
        apply_rule = partial(self._rules[name].applied, notation=notation)
        if any(rule.allows(before, after, notation) for rule in self._rules.values()):
            return Diagnosis(
                f'The step is true, but "{name}" is not the rule that it uses.', "What exactly changed?"
            )
        same_but_for_brackets = tidy(apply_rule(before), matrices) == tidy(apply_rule(after), matrices)
        if same_but_for_brackets and not alike(before, after, matrices):
            return Diagnosis(
                "This step also turns A (B C) into (A B) C, or back.", "Give that a step of its own."
            )
        old, new = self._reduced(before), self._reduced(after)
        if fingerprint(old, matrices) == fingerprint(new, matrices):
            return Diagnosis(
                f'The two lines are equal, but "{name}" alone does not show it.', "Take smaller steps."
            )
        if fingerprint(old) == fingerprint(new):
            hint = "Matrices do not commute: A B is not B A in general."
            return Diagnosis("You changed the order of a product.", hint)
        false = "This line does not follow from the one before, by any rule."
        if slip := slip_in(after, before, apply_rule, notation):
            return Diagnosis(slip.mistake, f"{false} {slip.hint}")
        return Diagnosis("", f"{false} Compare them term by term.")

    def _defines(self, side: Node, line: Node) -> bool:
        """Whether `side = line` is a given definition, with which a proof may open."""
        given = [rule for rule in self._rules.values() if isinstance(rule, Facts)]
        self._refuse_division_by_zero(line)
        return side.kind == "symbol" and any(rule.allows(side, line, self._notation) for rule in given)

    def _refuse_division_by_zero(self, line: Node) -> None:
        """Dividing by something that the facts make zero would prove anything."""
        for node in line.walk():
            if node.kind == "power" and node.number < 0:
                fingerprint(self._reduced(node), self._notation.matrices)

    def _reduced(self, node: Node) -> Node:
        for _ in self._rules:
            start = node
            for rule in self._rules.values():
                node = rule.applied(node, self._notation)
            if node == start:
                break
        return node


def derivation(
    claim: str,
    *,
    rules: Mapping[str, Rule],
    model: Sequence[tuple[str, str]],
    symbols: str | Iterable[str] = (),
    matrices: str | Iterable[str] = (),
    functions: str | Iterable[str] = (),
    points: float = 1,
) -> Check:
    """A list of `(expression, rule)` that leads from one side of the equation `claim` to the other.

    `rules` maps each name, or several as `"distribute | factor"`, to its rule. `symbols` commute, and
    `matrices` (vectors too) do not. `model` is one valid proof, which begins with `(side, "start")`.
    """
    notation = Notation(symbols, matrices=matrices, functions=functions)
    return Derivation(claim, notation=notation, rules=rules, model=model, points=points)
