import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.courses import write_tiny_course

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Stock nbgrader finds `alembic` and the kernel's `python` on PATH.
os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])


@pytest.fixture(scope="session")
def built_course(tmp_path_factory):
    """The tiny course, built once. Take a copy before changing it."""
    course = write_tiny_course(tmp_path_factory.mktemp("built"))
    course.grader("build")
    return course


@pytest.fixture
def course(built_course, tmp_path):
    return built_course.copy_to(tmp_path / "course")
