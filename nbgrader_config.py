"""Course settings, read by `grader` and by nbgrader. docs/settings.md lists them all."""

from pathlib import Path

from grader import use_engine

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "mlp"
c.CourseDirectory.root = str(Path(__file__).resolve().parent)
c.CourseDirectory.ignore = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback", ".hypothesis"]

# `nbgrader autograde`, `nbgrader generate_feedback` and Formgrader use the sandbox and the judge.
use_engine(c)

# Limits on each notebook. Time spent waiting for a busy machine is not counted.
c.Grader.cell_seconds = 10
c.Grader.check_seconds = 5
c.Grader.notebook_seconds = 300
c.Grader.memory_mb = 2048
c.Grader.processes = 64
c.Grader.disk_mb = 256
c.Grader.output_mb = 16

# Deadlines and late work.
c.Grader.timezone = "UTC"
# c.Grader.deadlines = {"01_linear_regression": "2027-02-01 23:59"}
# c.Grader.grace_minutes = 15
# c.Grader.penalty_per_day = 0.1
# c.Grader.late_days = 3

# Quiz marks appear once every student's deadline has passed. Name assignments to show them sooner.
# c.Grader.reveal_quizzes = ["01_linear_regression"]
