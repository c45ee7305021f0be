"""The command line. Only the chosen command's module is imported, so `grader --help` is instant."""

import argparse
import gc
import importlib
import os
import sys
from pathlib import Path

from grader.common.errors import GraderError


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="grader",
        description="Build, grade and report on an nbgrader course. Run it in the course folder.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, text: str, *, assignment: bool = False) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=text, description=f"{text[0].upper()}{text[1:]}.")
        if assignment:
            sub.add_argument("assignment", nargs="?", metavar="ASSIGNMENT", help="by default, all of them")
        return sub

    sub = command("demo", "take a simulated class from release to report")
    sub.add_argument("folder", nargs="?", default="demo", metavar="DIR", help="by default, ./demo")

    sub = command("init", "write a private, ready course")
    sub.add_argument("folder", metavar="DIR")

    sub = command("new", "start an assignment of your own")
    sub.add_argument("name", metavar="NAME")

    sub = command("build", "fill in model answers, generate release/ and prove it", assignment=True)
    sub.add_argument("--check", action="store_true", help="change nothing; fail if anything is out of step")

    sub = command("audit", "list mutants of the model answers that earn full marks", assignment=True)

    sub = command("grade", "grade new and changed submissions, and write feedback", assignment=True)
    sub.add_argument("--student", metavar="ID", help="only this student")
    sub.add_argument("--force", action="store_true", help="also grade what has not changed")
    sub.add_argument("--jobs", type=_positive, metavar="N", help="notebooks at once; by default, one a core")
    sub.add_argument(
        "--dry-run", action="store_true", help="show whose marks would change, and record nothing"
    )
    sub.add_argument("--scheduler", metavar="ADDRESS", help="run the notebooks on this Dask cluster")

    sub = command("report", "write the class report", assignment=True)
    sub.add_argument("--output", metavar="PAGE.html", help="by default, in reports/")

    sub = command("roster", "enrol students from a Canvas, Moodle or plain CSV file")
    sub.add_argument("file", type=Path, metavar="FILE")

    sub = command("import", "take submissions from a Canvas or Moodle zip")
    sub.add_argument("assignment", metavar="ASSIGNMENT")
    sub.add_argument("archive", type=Path, metavar="ZIP")
    sub.add_argument(
        "--worksheet", type=Path, metavar="MOODLE.csv", help="this assignment's Moodle grading worksheet"
    )
    sub.add_argument(
        "--times", type=Path, metavar="TIMES.csv", help="submission times, in the columns id and submitted"
    )
    sub.add_argument("--groups", type=Path, metavar="GROUPS.csv", help="the groups of a Canvas assignment")

    sub = command("export", "write grades for your LMS to import, or as a plain table", assignment=True)
    sub.add_argument(
        "--into", type=Path, metavar="LMS.csv", help="a Canvas gradebook export or a Moodle worksheet"
    )
    sub.add_argument("--output", type=Path, metavar="OUT.csv", help="where to write the grades")
    sub.add_argument("--feedback", type=Path, metavar="OUT.zip", help="pack the feedback pages for the LMS")
    sub.add_argument("--column", metavar="HEADING", help="the Canvas column, if it has another title")
    sub.add_argument(
        "--questions", action="store_true", help="give each question a column in the plain table"
    )

    sub = command("extend", "give a student more time, before or after they submit")
    sub.add_argument("assignment", metavar="ASSIGNMENT")
    sub.add_argument("student", metavar="STUDENT")
    sub.add_argument(
        "duration", nargs="+", metavar="DURATION", help="such as 2d, 36h or '1 week'; 0 removes it"
    )

    sub = command("history", "show how a student's marks have changed")
    sub.add_argument("student", metavar="STUDENT")
    sub.add_argument("assignment", nargs="?", metavar="ASSIGNMENT", help="by default, all of them")

    sub = command("count", "list a student's submissions, or choose the one that counts")
    sub.add_argument("assignment", metavar="ASSIGNMENT")
    sub.add_argument("student", metavar="STUDENT")
    sub.add_argument(
        "submission", nargs="?", metavar="N", help="its place in the list; auto leaves it to the rules"
    )

    sub = command("new-term", "archive this term's students and work, and start afresh")
    sub.add_argument("name", metavar="NAME", help="of the term that has ended, such as 2027-spring")

    sub = command("watch", "grade each submission as it reaches the exchange")
    sub.add_argument("--jobs", type=_positive, metavar="N", help="notebooks at once; by default, one a core")

    sub = command("serve", "run the course site, which takes submissions and grades them")
    sub.add_argument(
        "--ip", metavar="ADDRESS", help="where to listen; by default, where the Hub says, or loopback"
    )
    sub.add_argument("--port", type=int, metavar="N", help="by default, the one that the Hub says, or 8800")
    sub.add_argument("--group", metavar="NAME", help="enrol the members of this JupyterHub group")
    sub.add_argument("--jobs", type=_positive, metavar="N", help="notebooks at once; by default, one a core")

    sub = command("doctor", "check confinement, permissions and the exchange")
    return parser


def main(argv: list[str] | None = None) -> int:
    options = vars(_parser().parse_args(argv))
    name = options.pop("command")
    # nbgrader runs `alembic`, which lies beside this Python whether or not that folder is on PATH.
    beside = sys.executable.rpartition(os.sep)[0]
    os.environ["PATH"] = os.pathsep.join([beside, os.environ.get("PATH", os.defpath)])
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # the judges already use every core
    # nbgrader's dependency jsonschema would spend over a second building a parser that nothing here uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    gc.set_threshold(50_000)  # at Python's usual 700, collecting takes a tenth of a short command
    module = "import_" if name == "import" else name.replace("-", "_")
    try:
        return importlib.import_module(f"grader.commands.{module}").run(**options) or 0
    except (GraderError, OSError) as error:
        print(f"grader {name}: {error}", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        if error.name not in ("fcntl", "grp", "pwd", "resource"):
            raise
        print(f"grader {name}: this does not run on Windows itself. Use WSL 2.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(
            f"\ngrader {name}: interrupted. Nothing is half recorded; run it again to go on.", file=sys.stderr
        )
        return 130
