"""What a command could not do, or did with a doubt, printed in full under headings."""

from collections import defaultdict

from grader.reports.summary import printable


class Listing:
    def __init__(self) -> None:
        self._lines: dict[str, list[str]] = defaultdict(list)

    def add(self, heading: str, line: str) -> None:
        self._lines[heading].append(line)

    def note(self, line: str) -> None:
        self.add("Notes", line)

    def print(self) -> None:
        for heading in sorted(self._lines, key=lambda heading: heading == "Notes"):
            print(f"\n{heading}:", *(f"  {printable(line)}" for line in self._lines[heading]), sep="\n")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
