"""The part of a notebook that one function consists of, as a syntax tree that can be edited and run again."""

import ast
import inspect
import linecache
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from itertools import islice
from types import CodeType
from typing import Any, NamedTuple

from grader.common.mutations import Spot, called_name, is_docstring, names_in, spots_in
from grader.sandbox.outcomes import CELL_FILE, GIVEN_FILE

MAX_CHARACTERS = 20_000  # of one cell
ELSEWHERE = 0  # stands for the number of a line that is not in the function's own cell
TICK = "__tick__"  # called on every turn of every loop
TURNS = "__turns__"  # goes through a loop's items, and sets these two globals on each turn
IS_FIRST, IS_LAST = "__is_first__", "__is_last__"


class Change(NamedTuple):
    """What stands in a place instead: one expression, or any number of statements."""

    spot: Spot
    nodes: Sequence[Any]

    @property
    def only_watches(self) -> bool:
        """Whether it only counts a loop's turns for another change, so that its line is not to blame."""
        return any(isinstance(node, ast.Call) and called_name(node) == TURNS for node in self.nodes)


Rewrite = list[Change]


class Endless(BaseException):
    """An edit has made a loop run far longer than it did."""


def code_of(value: Any) -> CodeType | None:
    """A function's code, under any decorators. Of a class, that of its first method."""
    if inspect.isclass(value):
        value = next(filter(inspect.isfunction, vars(value).values()), None)
    if not callable(value):
        return None
    value = inspect.unwrap(value)
    return value.__code__ if inspect.isfunction(value) else None


def global_names(code: CodeType) -> list[str]:
    """The names of the globals and attributes that code uses, inner functions included."""
    inner = [name for part in code.co_consts if isinstance(part, CodeType) for name in global_names(part)]
    return [*code.co_names, *inner]


def _bound_names(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return {name}
        case ast.Assign(targets):
            return {name.id for target in targets for name in names_in(target)}
        case ast.AnnAssign(ast.Name(name)):
            return {name}
    return set()


def hook_call(name: str, arguments: list[Any], like: ast.AST) -> ast.Call:
    """A call to one of the search's own functions."""
    return located(ast.Call(ast.Name(name, ast.Load()), arguments, []), like)


def is_hook(node: ast.AST) -> bool:
    match node:
        case ast.Name(name) | ast.Call(ast.Name(name)) | ast.Expr(ast.Call(ast.Name(name))):
            return name.startswith("__")
    return False


def located(node: Any, like: Any) -> Any:
    """`node`, with the line of `like` given to its new parts."""
    if node._attributes and not hasattr(node, "lineno"):
        node.lineno, node.col_offset = like.lineno, 0
    for value in vars(node).values():
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and not hasattr(child, "lineno"):
                located(child, like)
    return node


class Program:
    """The student's top-level statements that the function `name` needs, without other graded functions.

    Lines are numbered through all their cells in turn. Running it binds its names in `namespace` anew.
    """

    def __init__(self, namespace: dict[str, Any], name: str, graded: Set[str]) -> None:
        self.namespace, self.name = namespace, name
        self.graded = sorted(other for other in graded - {name} if code_of(namespace.get(other)))
        self.lines: list[tuple[int, str]] = []  # each one's number, or `ELSEWHERE`, and its text
        self.turns_left = 0
        self._cells: dict[str, list[ast.stmt]] = {}
        self.tree = ast.Module(self._gather(), [])
        self.spots = list(spots_in(self.tree))
        for _, _, node in self.spots:
            if isinstance(node, ast.For | ast.While):
                node.body.insert(0, located(ast.Expr(hook_call(TICK, [], node)), node))
        self.spots = [spot for spot in self.spots if not _is_remark(spot)]
        namespace[TICK], namespace[TURNS] = self._tick, self._turns

    def _turns(self, iterable: Iterable[Any]) -> Iterator[Any]:
        items = list(islice(iterable, self.turns_left + 1))
        for turn, item in enumerate(items, 1):
            self.namespace.update({IS_FIRST: turn == 1, IS_LAST: turn == len(items)})
            yield item

    def _tick(self) -> None:
        self.turns_left -= 1
        if self.turns_left < 0:
            raise Endless

    def _statements(self, file: str) -> list[ast.stmt]:
        if file not in self._cells:
            source = "".join(linecache.getlines(file))
            self._cells[file] = []
            if len(source) <= MAX_CHARACTERS:
                self._cells[file] = ast.parse("\n" * len(self.lines) + source).body
                is_own_cell = not self.lines
                for number, text in enumerate(source.split("\n"), 1):
                    self.lines.append((number if is_own_cell else ELSEWHERE, text))
        return self._cells[file]

    def _gather(self) -> list[ast.stmt]:
        needed: list[ast.stmt] = []
        waiting, seen = [self.name], set(self.graded)
        while waiting:
            name = waiting.pop()
            if name in seen:
                continue
            seen.add(name)
            code = code_of(self.namespace.get(name))
            if code and code.co_filename.endswith(GIVEN_FILE):
                waiting += global_names(code)
            elif code and code.co_filename.startswith(CELL_FILE):
                self._statements(code.co_filename)
            for statement in (statement for cell in self._cells.values() for statement in cell):
                if name in _bound_names(statement) and statement not in needed:
                    needed.append(statement)
                    waiting += sorted(_free_names(statement))
        return sorted(needed, key=lambda statement: statement.lineno)

    def unread_variables(self) -> set[str]:
        """The parameters and variables that are never used."""
        bound, read = variables_of(self.spots)
        return bound - read

    def keep(self, changes: Sequence[Change]) -> None:
        _make(changes)
        self.spots = [spot for spot in spots_in(self.tree) if not is_hook(spot.node) and not _is_remark(spot)]

    def compiled(self, changes: Sequence[Change]) -> CodeType | None:
        """The program with these changes; None if they do not make valid Python."""
        before = [(parent, field, getattr(parent, field)) for (parent, field, _), _ in changes]
        try:
            _make(changes)
            return compiled(self.tree)
        except ValueError:  # one change has taken away the place of another
            return None
        finally:
            for parent, field, held in before:
                setattr(parent, field, held)

    def define(self, code: CodeType) -> Callable[..., Any]:
        """The function as it is when its cell has just run, with nothing kept from any call."""
        exec(code, self.namespace)
        return self.namespace[self.name]


def compiled(tree: ast.Module) -> CodeType | None:
    try:
        return compile(tree, "<edited>", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, TypeError, RecursionError):
        return None


def _make(changes: Sequence[Change]) -> None:
    for (parent, field, old), nodes in changes:
        held = getattr(parent, field)
        new = [located(node, old) for node in nodes]
        if isinstance(held, list):
            at = held.index(old)
            setattr(parent, field, [*held[:at], *new, *held[at + 1 :]])
        else:
            setattr(parent, field, new[0])


def _is_remark(spot: Spot) -> bool:
    return is_docstring(spot.node) or is_docstring(spot.parent)


def variables_of(spots: Iterable[Spot]) -> tuple[set[str], set[str]]:
    """The names that are bound in these places, as parameters or variables, and those that are read."""
    bound: set[str] = set()
    read: set[str] = set()
    for _, _, node in spots:
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else bound).add(node.id)
        elif isinstance(node, ast.FunctionDef | ast.Lambda):
            bound.update(part.arg for part in ast.iter_child_nodes(node.args) if isinstance(part, ast.arg))
    return bound, read


def _free_names(statement: ast.stmt) -> set[str]:
    """The names that a statement reads from the notebook, as far as its own parameters and variables tell."""
    own: set[str] = set()
    read: set[str] = set()
    shared: set[str] = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else own).add(node.id)
        elif isinstance(node, ast.arg):
            own.add(node.arg)
        elif isinstance(node, ast.Global):
            shared.update(node.names)
    return (read - own) | shared
