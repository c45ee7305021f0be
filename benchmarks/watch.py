"""Submit to fetchable feedback: on an idle `grader watch`, and for a whole class at once with a kill midway."""

import argparse
import os
import random
import statistics
import tempfile
import time
from pathlib import Path

from grader.authoring.simulate import Simulator
from grader.course import Course
from grader.records.gradebook import Gradebook
from tests.courses import CourseFolder
from tests.hub.simulated import Sent, Watched, until


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assignment", default="04_softmax_gradient")
    parser.add_argument("--singly", type=int, default=60, help="submissions to the idle service")
    parser.add_argument("--at-once", type=int, default=300)
    options = parser.parse_args()
    name = options.assignment
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "course")
        CourseFolder(scratch).grader("init", root)
        CourseFolder(root).grader("build", name)
        hub, simulator, rng = Watched(root, name), Simulator(Course.load(root), name), random.Random(0)

        def copy(student: str) -> Sent:
            return hub.copy(student, name, simulator.with_answers(simulator.attempt(student, 0.75, rng)))

        print(
            f"{name}, simulated students, {len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}"
        )
        try:
            hub.start()
            waits = []
            for number in range(options.singly):
                time.sleep(rng.uniform(0.1, 0.3))
                started = time.perf_counter()
                until(copy(f"single{number}").finish().path.exists, step=0.005)
                waits.append(time.perf_counter() - started)
            slow = statistics.quantiles(waits, n=20, method="inclusive")[-1]
            print(
                f"Idle: median {statistics.median(waits):.2f} s, 95th percentile {slow:.2f} s, of {len(waits)}"
            )

            crowd = [copy(f"crowd{number}") for number in range(options.at_once)]
            started = time.perf_counter()
            for sent in crowd:
                sent.finish()
            until(lambda: 2 * sum(sent.path.exists() for sent in crowd) >= len(crowd), 900, 0.2)
            hub.kill()
            hub.start()
            until(lambda: all(sent.path.exists() for sent in crowd), 900, 0.2)
            elapsed = time.perf_counter() - started
        finally:
            hub.kill()
        marked = {
            s.student for s in Gradebook(Course.load(root)).standings() if s.record and s.record.attempt == 1
        }
        lost = sum(
            f"crowd{n}" not in marked or "attempt counts" not in sent.page() for n, sent in enumerate(crowd)
        )
        print(
            f"{len(crowd)} at once, killed and restarted midway: all served in {elapsed:.1f} s, {lost} lost"
        )
        return 1 if lost else 0


if __name__ == "__main__":
    raise SystemExit(main())
