"""What a cell defines and uses, read from its text. Nothing here runs it."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

MAX_PARSED = 200_000  # characters; a longer cell is data, and parsing it would cost a hundred times its size
_MAX_REMEMBERED = 10_000
_MAGIC = re.compile(r"^([ \t]*)(?:(?:\w+ *= *)?[%!].*|[\w.]+\?\??)$", re.MULTILINE)
_NOT_RUN_AS_PYTHON = re.compile(r"\s*%%(?!time\b|capture\b|prun\b)")
_BINDS_UNSEEN = re.compile(
    r"^[ \t]*%(?!matplotlib)|= *[%!]|import *\*"
    r"|\b(?:globals?|locals|vars|exec|setattr|__main__|get_ipython)\b",
    re.MULTILINE,
)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_SCOPES = (*_DEFINITIONS, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def parse(source: str) -> ast.Module:
    """The cell's syntax tree, with IPython's magics left out; empty if it does not parse."""
    if len(source) <= MAX_PARSED and not _NOT_RUN_AS_PYTHON.match(source):
        for magics in (False, True):
            try:
                with warnings.catch_warnings(action="ignore"):
                    # `pass` would make a function of magics alone look unwritten.
                    return ast.parse(_MAGIC.sub(r"\1[]", source) if magics else source)
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                continue
    return ast.Module([], [])


def may_bind_unseen(source: str) -> bool:
    """Whether it uses one of the usual ways to bind a name that `Statement.binds` does not show."""
    return bool(_BINDS_UNSEEN.search(source))


def indented(source: str) -> str:
    """The code as the body of a block. Strings of several lines keep their value."""
    in_strings: set[int] = set()
    for node in ast.walk(parse(source)):
        if isinstance(node, ast.Constant | ast.JoinedStr):
            in_strings.update(range(node.lineno, node.end_lineno or node.lineno))
    lines = enumerate(source.split("\n"))
    return "\n".join(line if number in in_strings else f"    {line}" for number, line in lines)


def _in_scope(tree: ast.AST) -> Iterator[ast.AST]:
    """The nodes of `tree`, without the insides of its functions, classes and comprehensions."""
    waiting = [tree]
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, _SCOPES):
            waiting += ast.iter_child_nodes(node)


def bound_name(node: ast.AST) -> str | None:
    """The name that this node itself sets or deletes; `*` for a star import."""
    if isinstance(node, ast.Name):
        return None if isinstance(node.ctx, ast.Load) else node.id
    if isinstance(node, ast.alias):
        return (node.asname or node.name).partition(".")[0]
    if isinstance(node, ast.arg):
        return node.arg
    return node.name if isinstance(node, (*_DEFINITIONS, ast.ExceptHandler)) else None


def raises_not_implemented(node: ast.AST) -> bool:
    match node:
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return True
    return False


def _does_nothing(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
    return raises_not_implemented(node)


@dataclass(eq=False)
class Statement:
    """One of a cell's top-level statements."""

    node: ast.stmt

    @property
    def lines(self) -> range:
        """Counted from 0, decorators included."""
        first = min(node.lineno for node in [self.node, *getattr(self.node, "decorator_list", [])])
        return range(first - 1, self.node.end_lineno or first)

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, _IMPORTS)

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, _DEFINITIONS)

    @property
    def is_unwritten(self) -> bool:
        """Whether it is a function with nothing in it yet, or `name = ...`."""
        match self.node:
            case ast.Assign(value=ast.Constant(value)):
                return value is ...
        return isinstance(self.node, _FUNCTIONS) and all(map(_does_nothing, self.node.body))

    def states_afresh(self, name: str) -> bool:
        """Whether it gives `name` a value of its own, and neither builds on the old one nor clears it."""
        match self.node:
            case ast.Assign(value=ast.Constant(None)):
                return False
            case ast.Assign() | ast.AnnAssign():
                return name not in self.uses
        return self.is_definition

    @cached_property
    def key(self) -> str:
        """The same for two statements that differ only in layout and comments."""
        try:
            return ast.dump(self.node)
        except (RecursionError, ValueError):
            return str(id(self))

    @cached_property
    def binds(self) -> frozenset[str]:
        nodes = (node for node in _in_scope(self.node) if not isinstance(getattr(node, "ctx", None), ast.Del))
        return frozenset(filter(None, map(bound_name, nodes)))

    @cached_property
    def changes(self) -> frozenset[str]:
        """The variables that it seems to change in place, as `W[0] = 1` and `steps.append(x)` do."""
        names = set()
        for node in _in_scope(self.node):
            match node:
                case ast.Expr(ast.Call(ast.Attribute(part))):
                    pass
                case ast.Attribute(part, ctx=ast.Store()) | ast.Subscript(part, ctx=ast.Store()):
                    pass
                case _:
                    continue
            while isinstance(part, ast.Attribute | ast.Subscript):
                part = part.value
            if isinstance(part, ast.Name):
                names.add(part.id)
        return frozenset(names)

    @cached_property
    def uses(self) -> frozenset[str]:
        """The global names that it reads, now or when it is called."""
        names = set()
        for node in _in_scope(self.node):
            if isinstance(node, _SCOPES):
                inside = list(ast.walk(node))
                read = {part.id for part in inside if isinstance(part, ast.Name)}
                names |= read.difference(map(bound_name, inside))
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                names.add(node.id)
            elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
                names.add(node.target.id)
        return frozenset(names)


def statements(source: str) -> list[Statement]:
    return [Statement(node) for node in parse(source).body]


def defined_names(source: str, *, imports: bool = True) -> frozenset[str]:
    """The global names that the cell binds."""
    return frozenset().union(*(s.binds for s in statements(source) if imports or not s.is_import))


def used_names(source: str) -> frozenset[str]:
    """Every name in the cell, global or not."""
    return frozenset(node.id for node in ast.walk(parse(source)) if isinstance(node, ast.Name))


@dataclass(frozen=True)
class GlobalNames:
    """Every global name that a cell may set, change or read."""

    at_top: frozenset[str]  # by its own statements, or after `global`
    anywhere: frozenset[str]  # also from inside its functions and classes


def global_names(source: str) -> GlobalNames:
    """Several times quicker than `statements`. In a cell that is not plain Python, every word counts."""
    return _remembered_names(source) if len(source) <= _MAX_REMEMBERED else _global_names(source)


def _global_names(source: str) -> GlobalNames:
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        if len(source) <= MAX_PARSED:
            with warnings.catch_warnings(action="ignore"):
                top = symtable.symtable(source, "<cell>", "exec")
            return GlobalNames(at_top=frozenset(top.get_identifiers()), anywhere=_not_local(top))
    words = frozenset(re.findall(r"\w+", source))
    return GlobalNames(at_top=words, anywhere=words)


_remembered_names = lru_cache(maxsize=1024)(_global_names)


def _not_local(scope: symtable.SymbolTable) -> frozenset[str]:
    own = scope.get_globals() if isinstance(scope, symtable.Function) else scope.get_identifiers()
    return frozenset(own).union(*map(_not_local, scope.get_children()))


def definitions(source: str) -> str:
    """The cell's imports, functions, classes and constants, without the statements that do work."""
    return "\n".join(_text(node) for node in parse(source).body if _only_defines(node))


def _only_defines(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign):
        return not any(isinstance(part, ast.Call) for part in ast.walk(node))
    return isinstance(node, (*_IMPORTS, *_DEFINITIONS))


def _text(node: ast.stmt) -> str:
    try:
        return ast.unparse(node)
    except (RecursionError, ValueError):
        return ""
