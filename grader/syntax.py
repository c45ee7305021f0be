"""What a cell defines and uses, read from its text. Nothing here runs it."""

import ast
import re
import warnings
from collections.abc import Iterator

MAX_PARSED = 200_000  # characters; a longer cell is data, and parsing it would cost a hundred times its size
_MAGIC = re.compile(r"^(\s*)(?:\w+\s*=\s*)?[%!].*$", re.MULTILINE)


def parse(source: str) -> ast.Module:
    """The cell's syntax tree, with IPython's magics left out; empty if it does not parse."""
    if len(source) <= MAX_PARSED:
        for magics in (False, True):
            try:
                with warnings.catch_warnings(action="ignore"):
                    return ast.parse(_MAGIC.sub(r"\1pass", source) if magics else source)
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                continue
    return ast.Module([], [])


def _bound(tree: ast.AST) -> Iterator[str]:
    waiting = [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.alias):
            yield (node.asname or node.name).partition(".")[0]
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif not isinstance(node, ast.Lambda | ast.comprehension):
            waiting += ast.iter_child_nodes(node)


def defined_names(source: str, *, imports: bool = True) -> frozenset[str]:
    """The global names that the cell binds."""
    body = [
        node for node in parse(source).body if imports or not isinstance(node, ast.Import | ast.ImportFrom)
    ]
    return frozenset(_bound(ast.Module(body, [])))


def used_names(source: str) -> frozenset[str]:
    return frozenset(node.id for node in ast.walk(parse(source)) if isinstance(node, ast.Name))


def import_lines(source: str) -> list[str]:
    return [_text(node) for node in parse(source).body if isinstance(node, ast.Import | ast.ImportFrom)]


def definitions(source: str) -> str:
    """The cell's imports, functions, classes and constants, without the statements that do work."""
    return "\n".join(
        _text(node)
        for node in parse(source).body
        if isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef)
        or isinstance(node, ast.Assign)
        and not any(isinstance(part, ast.Call) for part in ast.walk(node))
    )


def _text(node: ast.stmt) -> str:
    try:
        return ast.unparse(node)
    except (RecursionError, ValueError):
        return ""
