"""Times roster, import and export, start-up included: `python -m tests.term.timing [STUDENTS ...]`."""

import resource
import sys
import tempfile
import time
from pathlib import Path

from tests.courses import write_tiny_course
from tests.term.files import CANVAS_HEADER, MOODLE_HEADER, as_csv, as_zip, moodle_entry, moodle_row, work


def canvas(count, notebook):
    rows = [[f"Last{n}, First", n, f"S{n}", f"u{n}", "A", ""] for n in range(1, count + 1)]
    sheet = [[*CANVAS_HEADER, "plain (1)"], ["Points Possible", "", "", "", "", "10"], *rows]
    return sheet, {f"last{n}first_{n}_{n}_plain.ipynb": notebook for n in range(1, count + 1)}


def moodle(count, notebook):
    when = "Monday, 1 February 2027, 4:30 PM"
    rows = [moodle_row(n, f"First Last{n}", f"u{n}@example.edu", when) for n in range(count)]
    return [MOODLE_HEADER, *rows], {moodle_entry(n, f"First Last{n}"): notebook for n in range(count)}


def timed(course, *arguments):
    def processor():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, used = time.perf_counter(), processor()
    course.grader(*arguments)
    return f"{time.perf_counter() - start:.2f} ({processor() - used:.2f})"


def main(counts):
    print("Seconds, with processor seconds in brackets.\n")
    print("| LMS | Students | roster | import | import again | export --into | export --feedback |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        built = write_tiny_course(Path(folder, "built"))
        built.grader("build")
        for lms in (canvas, moodle):
            for count in counts:
                course = built.copy_to(Path(folder, f"{lms.__name__}-{count}"))
                sheet, entries = lms(count, work(course))
                course.write("lms.csv", as_csv(sheet))
                course.write("in.zip", as_zip(entries))
                cells = [timed(course, "roster", "lms.csv")]
                cells += [timed(course, "import", "plain", "in.zip") for _ in range(2)]
                course.grader("grade")
                cells.append(timed(course, "export", "plain", "--into", "lms.csv"))
                cells.append(timed(course, "export", "plain", "--feedback", "back.zip"))
                print("|", " | ".join([lms.__name__.title(), str(count), *cells]), "|", flush=True)


if __name__ == "__main__":
    main([int(count) for count in sys.argv[1:]] or [30, 3000])
