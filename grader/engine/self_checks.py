"""Finds the self-checks that must run. They earn nothing, but an answer may use a name that one of them sets."""

import ast
from functools import lru_cache

from grader.common.syntax import Statement, bound_name, global_names, may_bind_unseen, statements
from grader.engine.job import Job
from grader.engine.stored import original_of
from grader.engine.workspace import own_modules


@lru_cache(maxsize=256)
def _shipped_imports(source: str, shipped: frozenset[str]) -> frozenset[str]:
    """The names under which a cell imports the instructor's own modules."""
    imports = [statement.node for statement in statements(source) if isinstance(statement.node, ast.Import)]
    aliases = [alias for node in imports for alias in node.names if f"{alias.name}.py" in shipped]
    return frozenset(filter(None, map(bound_name, aliases)))


def _only_calls(statement: Statement, modules: frozenset[str]) -> bool:
    """`lab.check(f)` looks like `steps.append(x)`, but changes no more than `check(f)` does."""
    match statement.node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner)))):
            return owner in modules
    return False


@lru_cache(maxsize=1024)
def _left_by(self_check: str, modules: frozenset[str]) -> frozenset[str]:
    names: set[str] = set()
    for statement in statements(self_check):
        names |= statement.binds
        if not _only_calls(statement, modules):
            names |= statement.changes
    return frozenset(names)


def needed_self_checks(job: Job) -> set[int]:
    """The positions of the judge cells whose visible lines leave something that other code may use."""
    self_checks: dict[int, str] = {}
    others: list[str] = []
    modules: frozenset[str] = frozenset()
    shipped = frozenset(job.shipped)
    for position, cell in enumerate(job.cells):
        original = original_of(job.released, cell)
        if original and original.check:
            self_checks[position] = original.visible
        elif cell.kind == "code":
            others.append(cell.source)
            if original and original.locked:
                modules |= _shipped_imports(original.source, shipped)
    left = {position: _left_by(source, modules) for position, source in self_checks.items()}
    leaving = [position for position, names in left.items() if names]
    if not leaving or any(map(_may_use_unseen, [*others, *own_modules(job.files, job.shipped)])):
        return set(leaving)
    used = {"*", *job.released.required_names}  # a star import may set any name
    used.update(*(global_names(source).anywhere for source in others))
    needed = set()
    for position in reversed(leaving):
        if not used.isdisjoint(left[position]):
            needed.add(position)
            used |= global_names(self_checks[position]).anywhere
    return needed


def _may_use_unseen(source: str) -> bool:
    return "eval" in source or "__globals__" in source or may_bind_unseen(source)
