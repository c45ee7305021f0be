"""Each kind of edit finds the line of a slip that it is meant for."""

import re

import pytest

from grader.judge import cases, exercise
from grader.judge.local import local_student
from tests.judge.diagnosing import notebook


@cases
def inputs(draw):
    n, d = draw.sizes(2)
    return draw.array(n + 1, d + 1), draw.array(n + 1, d + 1), draw.choice([0, 1, 2])


def source_of(body):
    return "\n    ".join(["def f(A, B, k):", *body.split("; ")])


SLIPS = {  # a body with `{}` in it, the right and the wrong text for that place, and the line to look at
    "two of three": ("return np.abs({})", "A - B", "np.abs(A) - np.abs(B)", 2),
    "repeated test": ("return {}", "(k >= 1) * A - (k >= 1) * B", "(k > 1) * A - (k > 1) * B", 2),
    "two conversions": (
        "return sum(v for _, v in {})",
        "zip(A[0] > 0, B[0])",
        "dict(zip(A[0] > 0, B[0])).items()",
        2,
    ),
    "merged keys": ("return sum({})", "a[0] for a in A", "{len(a): a[0] for a in A}.values()", 2),
    "root of a constant": ("return {} * A", "3 ** 0.5", "3", 2),
    "sign and power": ("return A * {} ** k", "(-3)", "-3", 2),
    "square of a sum": ("r = list(A[0]); return {}", "sum(x * x for x in r)", "sum(r) ** 2", 3),
    "function of a sum": ("return {}", "np.cos(A) + np.cos(B)", "np.cos(A + B)", 2),
    "first of three terms": ("return {}", "A + np.cos(B + k)", "np.cos(A + B + k)", 2),
    "two factors": ("return {}", "A + B * k / 7", "(A + B) * k / 7", 2),
    "swapped weights": ("return {}", "3 * A + 7 * B", "3 * B + 7 * A", 2),
    "minus zero": ("return A[:{}].sum()", "len(A) - k", "-k", 2),
    "all pairs": ("return np.mean({})", "(A * B).sum(1)", "A @ B.T", 2),
    "all columns": ("j = B.argmax(1); return A[{}, j].mean()", "np.arange(len(A))", ":", 3),
    "first axis": ("return sum(A[i].max() for i in {})", "np.ndindex(A.shape)", "range(len(A))", 2),
    "tie": ("return min(((k, a) for a in A[0]){})[1]", ", key=lambda pair: pair[0]", "", 2),
    "flattened copy": ("C = A.copy(); v = C.{}; v[1] = 7; return C", "flat", "flatten()", 3),
    "indexed copy": ("C = A.copy(); v = C[B > 0]; {} -= 7; return C", "C[B > 0]", "v", 4),
    "computed once": ("r = iter([*A, *B]); a = next(r); return [{} for _ in A]", "next(r)", "a", 4),
    "eager filter": (
        "out = [0]; for j in {}:;     out.append(j); return out",
        "(j for j in [k, 5, k] if j not in out)",
        "[j for j in [k, 5, k] if j not in out]",
        3,
    ),
    "centring": ("return np.cos({})", "A - A.mean(0)", "A", 2),
    "step size": ("for h in B[0]:;     return {}", "np.sin(A + 2 * h) / (2 * h)", "np.sin(A + h) / h", 3),
    "divisor": ("return np.{}", "sum(A) / 2", "mean(A)", 2),
    "negative axis": ("j = k - 2; s = [5]; s.insert({}, 1); return s", "j % 2", "j", 4),
    "shaped default": ("return dict().get(k, {})", "np.zeros(A.shape)", "0.0", 2),
    "break": (
        "t = 0; for a in A.flat:;     if a < 0:;         {};     t += a; return t",
        "continue",
        "break",
        5,
    ),
}
LOOPS = {  # the right body, the wrong one, and the line to look at
    "last turn": (
        "t = 0; for a in A[:-1]:;     t = np.cos(t + a); return t + A[-1]",
        "t = 0; for a in A:;     t = np.cos(t + a); return t",
        4,
    ),
    "overwritten variable": (
        "return sum(np.cos(B[0] * a) for a in A)",
        "t, b = 0, B[0]; for a in A:;     b = b * a;     t += np.cos(b); return t",
        3,
    ),
    "entry not restored": (
        "return [np.prod(A[0] + 7 * e) for e in np.eye(len(A[0]))]",
        "a = A[0]; c, out = a.copy(), []; for i in range(len(a)):;     c[i] += 7;     out.append(c.prod()); return out",
        4,
    ),
}
PAIRS = {
    name: (body.format(right), body.format(wrong), line) for name, (body, right, wrong, line) in SLIPS.items()
}


def suspect_lines(right, wrong):
    inputs.draw("seed")
    check = exercise(notebook(source_of(right))["f"])
    check.name = "f"
    check.matches("values", inputs, points=1)
    verdict = check.judge(local_student(notebook(source_of(wrong))))
    assert "would make your function pass" in " ".join(verdict.clues)
    return verdict.suspect_lines


@pytest.mark.parametrize("name", PAIRS | LOOPS)
def test_an_edit_finds_the_line(name):
    right, wrong, line = (PAIRS | LOOPS)[name]
    assert re.search(rf"(?m)^line {line}:", suspect_lines(right, wrong))


def test_a_loop_is_shown_with_its_starting_values():
    right, wrong, _ = LOOPS["overwritten variable"]
    assert "which depends on\n  line 2:" in suspect_lines(right, wrong)


def test_both_lines_that_compute_with_a_variable_are_shown():
    body = "C = {}; D = np.cos(C); return D * C"
    shown = suspect_lines(body.format("A + B"), body.format("A - B"))
    assert re.findall(r"line (\d):", shown) == ["2", "3", "4"]
