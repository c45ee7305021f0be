"""The course site: Submit to feedback, a whole class submitting across a kill, and the time of every page."""

import argparse
import os
import random
import re
import shutil
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import requests

from benchmarks.measure import parser_for, scratch_folder, timed
from benchmarks.running_site import RunningSite, zipped
from grader.authoring.release import generate
from grader.authoring.simulate import Simulator
from grader.course import CONFIG, Course
from grader.grading.publishing import open_for_writing
from grader.records import Records, State
from grader.records.attempts import attempts_folder
from grader.records.writer import record
from grader.site import releases

PATIENCE = 1200  # seconds
SPREAD = 50  # seconds over which 1,000 students press Submit, which leaves ten for the restart
GRADER = [sys.executable, "-m", "grader"]


def wait_for(condition: Callable[[], object], step: float) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit(f"Gave up after waiting for {PATIENCE} s.")
        time.sleep(step)


class Students:
    """Simulated students, each of whose answers is right three times in four."""

    def __init__(self, site: RunningSite, assignment: str) -> None:
        course = Course.load(site.root)
        self.site, self.assignment = site, assignment
        self.simulator, self.rng = Simulator(course, assignment), random.Random(0)
        released = course.path("release", assignment).iterdir()
        self.files = {path.name: path.read_bytes() for path in released if path.is_file()}

    def work(self, student: str) -> bytes:
        notebook = self.simulator.with_answers(self.simulator.attempt(student, 0.75, self.rng))
        return zipped({**self.files, self.simulator.file_name: notebook})

    def submit(self, student: str, work: bytes) -> str:
        answer = self.site.request(f"server-{student}", f"api/assignments/{self.assignment}/attempts", work)
        answer.raise_for_status()
        return answer.json()["id"]

    def wait_until_graded(self, student: str, step: float) -> None:
        path = f"assignments/{self.assignment}/waiting"
        wait_for(lambda: not self.site.request(f"login-{student}", path).json()["waiting"], step)


def feedback_times(students: Students, count: int) -> None:
    waits = []
    for number in range(count + 1):
        student = f"single{number}"
        work = students.work(student)
        time.sleep(students.rng.uniform(0.05, 0.15))
        started = time.perf_counter()
        attempt = students.submit(student, work)
        students.wait_until_graded(student, 0.05)
        path = f"assignments/{students.assignment}/attempts/{attempt}/feedback"
        students.site.request(f"login-{student}", path).raise_for_status()
        waits.append(time.perf_counter() - started)
    first, *waits = waits
    slow = statistics.quantiles(waits, n=20, method="inclusive")[-1]
    print(
        f"Submit to feedback: median {statistics.median(waits):.2f} s, 95th percentile {slow:.2f} s, of {count}"
    )
    print(f"  (the first after the site's start, which is left out, took {first:.1f} s)")


def rush(students: Students, count: int) -> int:
    """Returns how many were lost. A student who gets no answer presses Submit again a second later."""
    site, spread = students.site, SPREAD * min(1, count / 1000)
    works = {f"crowd{number}": students.work(f"crowd{number}") for number in range(count)}
    started, waits = time.perf_counter(), []

    def send(position: int, student: str) -> str:
        time.sleep(max(0, started + spread * position / count - time.perf_counter()))
        while time.perf_counter() - started < PATIENCE:
            pressed = time.perf_counter()
            try:
                attempt = students.submit(student, works[student])
            except requests.ConnectionError:
                time.sleep(1)
            else:
                waits.append(time.perf_counter() - pressed)
                return attempt
        raise SystemExit("The site did not come back.")

    with ThreadPoolExecutor(200) as threads:
        sent = threads.map(send, range(count), works)
        wait_for(lambda: 2 * len(waits) >= count, 0.01)
        site.kill()
        site.start()
        acknowledged = dict(zip(works, sent, strict=True))
    all_in = time.perf_counter() - started
    for student in works:
        students.wait_until_graded(student, 0.5)
    all_graded = time.perf_counter() - started
    graded = {
        attempt.attempt.id
        for grade in Records(Course.load(site.root)).grades([students.assignment])
        for attempt in grade.attempts
        if attempt.state is State.GRADED
    }
    lost = len(set(acknowledged.values()) - graded)
    print(
        f"{count:,} students, with a kill midway: all acknowledged in {all_in:.0f} s (median wait "
        f"{statistics.median(waits):.2f} s), all graded in {all_graded:.0f} s, {lost} lost"
    )
    return lost


def copy_graded_work(course: Course, models: list[Path], students: list[str], assignments: list[str]) -> None:
    """Give each student, for each assignment, a copy of an attempt that was really graded."""
    for name in assignments:
        for number, student in enumerate(students):
            model = models[number % len(models)]
            copy = attempts_folder(course) / name / student / model.name
            copy.mkdir(parents=True, exist_ok=True)
            for part in model.iterdir():
                (copy / part.name).symlink_to(part)
    for start in range(0, len(students), 250):
        records = open_for_writing(course)
        facts = records.facts(students=students[start : start + 250])
        record(records.book, list(zip(facts, records.grades_from(facts), strict=True)))


def marking_form(site: RunningSite, question: str) -> dict[str, str]:
    """Gives no points to one of the question's answers."""
    page = site.request("login-ines", f"{question}?show=all").text
    fields = re.findall(r'name="(answer|version)" value="([^"]*)"', page)
    return {**dict(fields), "mark": "0", "note": str(time.time())}


def page_times(site: RunningSite, assignment: str, attempt: str) -> dict[str, float]:
    """The median of five requests for each page."""
    work = f"students/s0/{assignment}"
    notebook = Records(Course.load(site.root)).assignments[assignment][0]
    question = f"marking/{assignment}/{notebook.name}/{next(iter(notebook.points))}"
    pages = {
        "Student: assignments": ("s0", ""),
        "Student: one assignment": ("s0", f"assignments/{assignment}"),
        "Student: one attempt": ("s0", f"assignments/{assignment}/attempts/{attempt}"),
        "Student: its feedback": ("s0", f"assignments/{assignment}/attempts/{attempt}/feedback"),
        "Student: the tab's list": ("s0", "api/attempts"),
        "Staff: assignments": ("ines", "staff"),
        "Staff: one assignment": ("ines", f"staff/assignments/{assignment}"),
        "Staff: students, sorted": ("ines", "staff/students?sort=/total"),
        "Staff: one student": ("ines", "staff/students/s0"),
        "Staff: one submission": ("ines", f"staff/{work}"),
        "Staff: its feedback": ("ines", f"staff/{work}/attempts/{attempt}/feedback"),
        "Staff: attention": ("ines", "staff/attention"),
        "Staff: changes": ("ines", "staff/changes"),
        "Staff: export form": ("ines", "staff/export"),
        "Marking: progress": ("ines", "marking"),
        "Marking: one assignment": ("ines", f"marking?assignment={assignment}"),
        "Marking: one answer": ("ines", question),
        "Marking: its mark scheme": ("ines", f"{question}/scheme"),
        "Marking: a question's answers": ("ines", f"{question}/list"),
    }

    def seconds(person: str, path: str, form: dict[str, str] | None = None) -> float:
        started = time.perf_counter()
        site.request(f"login-{person}", path, form).raise_for_status()
        return time.perf_counter() - started

    times = {"The first class page after a start": seconds("ines", "staff")}
    settings = (site.root / CONFIG).read_text()

    def configure(line: str) -> None:
        (site.root / CONFIG).write_text(f"{settings}\n{line}\n")

    configure("c.Grader.memory_mb = 999")
    times["The first after a new memory limit"] = seconds("ines", "staff")
    configure(f"c.Grader.deadlines = {{{assignment!r}: '2020-01-01 12:00'}}")
    times["The first after a new deadline"] = seconds("ines", "staff")
    configure("c.Grader.penalty_per_day = 0.15")
    with ThreadPoolExecutor(1) as staff:
        class_page = staff.submit(seconds, "ines", "staff")
        meanwhile = [seconds("s0", "")]
        while not class_page.done():
            time.sleep(0.2)
            meanwhile.append(seconds("s0", ""))
    times["The first after a new late penalty"] = class_page.result()
    times["A student's page meanwhile, at its slowest"] = max(meanwhile)
    for label, page in pages.items():
        times[label] = statistics.median(seconds(*page) for _ in range(5))
    saves = [seconds("ines", question, marking_form(site, question)) for _ in range(5)]
    times["Marking: save, and the next answer"] = statistics.median(saves)
    configure("")
    return times


def class_pages(graded: Path, assignment: str, sizes: list[int], count: int) -> None:
    """Every student has one attempt at each of `count` copies of the assignment. Nothing is being graded."""
    models = sorted(attempts_folder(Course.load(graded)).glob(f"{assignment}/single*/[0-9]*"))
    root = graded.with_name("class")
    shutil.copytree(graded.with_name("built"), root)
    course, names = Course.load(root), [assignment, *(f"copy{number}" for number in range(1, count))]
    register_copies(course, assignment, names[1:])
    for name in names:
        releases.release(course, name)
    columns, enrolled = {}, 0
    for size in sorted(sizes):
        students = [f"s{number}" for number in range(size)]
        copy_graded_work(course, models, students[enrolled:], names)
        enrolled = size
        with RunningSite(root, students=students) as site:
            stop_grading(site)
            columns[size] = page_times(site, assignment, models[0].name.rpartition("-")[2])
    print(f"{f'Seconds for each page, with {count} assignments':44}", *(f"{size:>7,}" for size in columns))
    for label in columns[enrolled]:
        print(f"{label:44}", *(f"{times[label]:7.3f}" for times in columns.values()))


def register_copies(course: Course, assignment: str, names: list[str]) -> None:
    """They are never graded, so they need no proof."""
    for name in names:
        shutil.copytree(course.path("source", assignment), course.path("source", name))
        generate(course, name, course.step_folder("release"), course.db_url)


def stop_grading(site: RunningSite) -> None:
    """The loop would otherwise spend minutes writing the copies into feedback/."""
    server = psutil.Process(site.process.pid)
    wait_for(lambda: any("grader.site.grading_loop" in child.cmdline() for child in server.children()), 0.005)
    for child in server.children():
        child.suspend()


def make_course(root: Path, assignment: str) -> None:
    timed(root.parent, [*GRADER, "init", root])
    course = Course.load(root)
    for name in set(course.source_assignments()) - {assignment}:
        shutil.rmtree(course.path("source", name))
        shutil.rmtree(course.path("release", name), ignore_errors=True)
    timed(root, [*GRADER, "build"])
    releases.release(course, assignment)


def parse_options() -> argparse.Namespace:
    parser = parser_for("site", __doc__)
    parser.add_argument("--assignment", default="02_forward_pass")
    parser.add_argument("--singly", type=int, default=40, help="submissions to the idle site, 2 or more")
    parser.add_argument("--rush", type=int, default=1000, help="students who submit within a minute, or 0")
    parser.add_argument(
        "--classes", type=int, nargs="*", default=[30, 1000, 3000], help="sizes, for the pages"
    )
    parser.add_argument(
        "--assignments", type=int, default=12, help="that each of those students has submitted"
    )
    return parser.parse_args()


def main() -> int:
    options, lost = parse_options(), 0
    print(
        f"{options.assignment}, simulated students, a mock Hub, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}"
    )
    with scratch_folder() as scratch:
        make_course(scratch / "built", options.assignment)
        root = Path(shutil.copytree(scratch / "built", scratch / "course"))
        with RunningSite(root) as site:
            students = Students(site, options.assignment)
            feedback_times(students, options.singly)
            if options.rush:
                lost = rush(students, options.rush)
        if options.classes:
            class_pages(root, options.assignment, options.classes, options.assignments)
    return 1 if lost else 0


if __name__ == "__main__":
    raise SystemExit(main())
