import os
import sys

import pytest

from tests.term.files import Term


@pytest.fixture(scope="module", autouse=True)
def _process_as_it_was():
    """`main` sets up its process for a single command."""
    environment, had_parser = dict(os.environ), "rfc3987_syntax" in sys.modules
    yield
    os.environ.update(environment)
    if not had_parser:
        sys.modules.pop("rfc3987_syntax", None)


@pytest.fixture
def course(built_course, tmp_path):
    return Term(built_course.root).copy_to(tmp_path / "course")


@pytest.fixture(scope="module")
def shared_course(built_course, tmp_path_factory):
    """For a module to grade once. Its tests take copies."""
    return Term(built_course.root).copy_to(tmp_path_factory.mktemp("shared") / "course")
