"""Opens nbgrader's gradebook, and reads what it says about the course as a whole."""

import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property, lru_cache
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from grader.common.errors import GraderError
from grader.common.results import RegisteredCell, RegisteredNotebook
from grader.course import Course
from grader.records import schema as t

LOCK_SECONDS = 3600  # how long to wait for Formgrader, or anything else, to let go of an SQLite gradebook
STOCK_FORMAT = 0  # a gradebook that only nbgrader has written


@lru_cache(maxsize=8)
def _engine(url: str, file: str) -> sa.Engine:
    """An engine remembers the statements that it has compiled. It keeps no connection open."""
    if not file:
        return sa.create_engine(url, poolclass=sa.NullPool)
    options = {"timeout": LOCK_SECONDS, "isolation_level": None}
    return sa.create_engine(
        sa.URL.create("sqlite", database=file), connect_args=options, poolclass=sa.NullPool
    )


class Gradebook:
    """Opening it writes nothing, whatever its format."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self.where = str(course.database_file or "the gradebook")
        if course.database_file and not course.database_file.is_file():
            raise GraderError(f"{self.where} does not exist. Run `grader build` in the course folder first.")
        self._engine = _engine(course.db_url, str(course.database_file or ""))
        with self.reading() as db:
            self.tables = set(sa.inspect(db).get_table_names())
            is_ours = t.format_version.name in self.tables
            self.format = int(db.scalar(sa.select(t.format_version)) or 0) if is_ours else STOCK_FORMAT
        if "assignment" not in self.tables:
            raise GraderError(f"{self.where} has no assignments. Run `grader build` first.")
        if self.format > t.FORMAT:
            raise GraderError(
                f"{self.where} has format {self.format}, from a later mlp-course. Upgrade this one."
            )

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sa.Connection]:
        try:
            with self._engine.begin() as db:
                if self.course.database_file:
                    db.exec_driver_sql(begin)
                yield db
        except DBAPIError as error:
            raise GraderError(f"{self.where}: {error.orig}. Nothing was left half recorded.") from error

    def reading(self) -> AbstractContextManager[sa.Connection]:
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[sa.Connection]:
        """All or nothing. The write lock is taken first, since SQLite cannot wait for it halfway through."""
        return self._transaction("BEGIN IMMEDIATE")

    def rows(self, table: sa.Table, *conditions: Any) -> list[Any]:
        """A table of ours that has not been made yet is empty."""
        if table.name not in self.tables:
            return []
        with self.reading() as db:
            return list(db.execute(sa.select(table).where(*conditions).order_by(*table.primary_key)))

    @cached_property
    def registered(self) -> dict[str, list[RegisteredNotebook]]:
        """Each assignment's notebooks, as they were when first asked for."""
        query = sa.select(t.assignment.c.name.label("assignment"), t.notebook)
        found: dict[str, list[RegisteredNotebook]] = defaultdict(list)
        with self.reading() as db:
            cells = _registered_cells(db)
            rows = db.execute(query.where(t.notebook.c.assignment_id == t.assignment.c.id))
            for row in sorted(rows, key=lambda row: (row.assignment, row.name)):
                notebook = RegisteredNotebook(
                    key=row.id, name=row.name, kernelspec=row.kernelspec, cells=cells[row.id]
                )
                found[row.assignment].append(notebook)
        return dict(found)

    def students(self) -> dict[str, Any]:
        """Rows with `first_name`, `last_name`, `email` and `lms_user_id`, by id."""
        return {row.id: row for row in self.rows(t.student)}

    def student(self, student: str) -> Any:
        """One of `students`, or None."""
        return next(iter(self.rows(t.student, t.student.c.id == student)), None)


def _registered_cells(db: sa.Connection) -> dict[str, dict[str, RegisteredCell]]:
    """By the id of their notebook, and their name."""
    points = dict(db.execute(sa.union_all(sa.select(t.grade_cell), sa.select(t.task_cell))).all())
    keys = {(notebook, name, kind): key for key, name, notebook, kind in db.execute(sa.select(t.base_cell))}
    cells: dict[str, dict[str, RegisteredCell]] = defaultdict(dict)
    for _, name, notebook, kind, source, checksum, locked in db.execute(sa.select(t.source_cell)):
        graded = keys.get((notebook, name, "GradeCell"))
        answer = keys.get((notebook, name, "SolutionCell"))
        task = keys.get((notebook, name, "TaskCell"))
        cells[notebook][name] = RegisteredCell(
            name=name,
            kind=kind,
            source=source or "",
            checksum=checksum,
            locked=locked,
            is_answer=bool(answer),
            is_task=bool(task),
            points=points.get(graded or task),
            grade_key=graded or task,
            comment_key=answer or task,
        )
    return cells


def among(db: sa.Connection, query: Any, column: Any, keys: list[str] | None) -> list[Any]:
    """The rows in which `column` is one of `keys`, however many those are. None stands for any key."""
    if keys is None:
        return list(db.execute(query))
    rows: list[Any] = []
    for start in range(0, len(keys), 500):
        rows += db.execute(query.where(column.in_(keys[start : start + 500])))
    return rows


class Changes:
    """Rows to insert or update, sent as one statement for each table and set of columns."""

    def __init__(self) -> None:
        self._inserts: dict[sa.Table, list[dict[str, Any]]] = defaultdict(list)
        self._updates: dict[tuple[sa.Table, tuple[str, ...]], list[dict[str, Any]]] = defaultdict(list)

    def insert(self, table: sa.Table, **values: Any) -> None:
        self._inserts[table].append(values)

    def update(self, table: sa.Table, key: str, **values: Any) -> None:
        self._updates[table, tuple(values)].append({"row_key": key, **values})

    def put(self, table: sa.Table, key: str | None, place: dict[str, str], **values: Any) -> str:
        """Update the nbgrader row `key`, or insert one at `place`. Returns its id."""
        if key:
            self.update(table, key, **values)
        else:
            key = uuid.uuid4().hex
            self.insert(table, id=key, **place, **values)
        return key

    def __bool__(self) -> bool:
        return bool(self._inserts or self._updates)

    def send(self, db: sa.Connection) -> None:
        parents = [t.student, t.submitted, t.submitted_notebook]  # before the rows that refer to them
        for table in dict.fromkeys([*parents, *self._inserts]):
            if table in self._inserts:
                db.execute(table.insert(), self._inserts[table])
        for (table, _), rows in self._updates.items():
            db.execute(table.update().where(table.primary_key.columns[0] == sa.bindparam("row_key")), rows)
