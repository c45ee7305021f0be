"""Recognises a notebook by its text and the names that it defines, since assignments often share cell ids."""

from dataclasses import dataclass
from functools import cached_property

from grader.assignment.released import ReleasedNotebook
from grader.intake.reading import StudentCell

HALF = 0.5


@dataclass(frozen=True)
class Likeness:
    """How much a candidate has of a released notebook, as shares from 0 to 1."""

    overall: float  # of its cells' texts and its answers' names together
    answers: float  # of its answers' names alone


@dataclass
class Candidate:
    """A readable notebook in a submission."""

    name: str
    cells: list[StudentCell]

    @cached_property
    def texts(self) -> frozenset[str]:
        return frozenset(cell.text for cell in self.cells)

    def _texts_of(self, released: ReleasedNotebook) -> frozenset[str]:
        """The released texts that it has. In the source notebook, a task still has its mark scheme."""
        tasks = {cell.text for cell in released.cells if cell.is_task and cell.source_text in self.texts}
        return released.texts & (self.texts | tasks)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(name for cell in self.cells for name in cell.defines)

    @property
    def work(self) -> list[str]:
        return [cell.source for cell in self.cells if cell.text]

    def likeness(self, released: ReleasedNotebook, apart_from: ReleasedNotebook | None = None) -> Likeness:
        """With `apart_from`, what the two notebooks have in common is left out."""
        texts, names = released.texts, released.required_names
        if apart_from:
            texts -= apart_from.texts
            names -= apart_from.required_names
        found_texts = len(texts & self._texts_of(released))
        found_names = len(names & self.names) if names else 0  # without names, nothing need be parsed
        return Likeness(
            overall=(found_texts + found_names) / max(1, len(texts) + len(names)),
            answers=found_names / max(1, len(names)),
        )

    def most_alike(self, notebooks: list[ReleasedNotebook]) -> ReleasedNotebook:
        return max(notebooks, key=lambda notebook: self.likeness(notebook).overall)

    def is_rather(self, other: ReleasedNotebook, than: ReleasedNotebook) -> bool:
        """Whether it is clearly a copy of `other`, and not of `than`."""
        to_other = self.likeness(other, apart_from=than)
        if to_other.overall < HALF:
            return False
        other_includes_it = than.texts <= other.texts and than.required_names <= other.required_names
        if other_includes_it:
            return than.assignment == other.assignment
        to_expected = self.likeness(than, apart_from=other)
        return to_expected.overall < to_other.overall / 2 and to_expected.answers < HALF

    def closest(self, notebooks: list[ReleasedNotebook]) -> ReleasedNotebook:
        """Which of one assignment's notebooks it is. Its file name decides, unless its content says otherwise."""
        if len(notebooks) == 1:
            return notebooks[0]
        file_name = self.name.rpartition("/")[2].lower()
        named = [notebook for notebook in notebooks if notebook.name.lower() in file_name]
        if not named:
            return self.most_alike(notebooks)
        by_name = max(named, key=lambda notebook: len(notebook.name))
        rivals = [notebook for notebook in notebooks if self.is_rather(notebook, than=by_name)]
        return self.most_alike(rivals) if rivals else by_name

    def has_all_of(self, released: ReleasedNotebook) -> bool:
        """Whether it has every cell that the instructor wrote. Prose alone could be another week's."""
        is_telling = bool(released.test_texts) or not released.cells
        return is_telling and released.texts <= self.texts

    def has_some_of(self, released: ReleasedNotebook) -> bool:
        has_a_test = bool(released.test_texts & self.texts)
        answers = (cell for cell in self.cells if not released.required_names.isdisjoint(cell.defines))
        return has_a_test or any(answers) or self._is_unanswered_copy(released)

    def _is_unanswered_copy(self, released: ReleasedNotebook) -> bool:
        """If nothing is answered and the tests are hidden or have changed, that leaves prose and blanks."""
        if not self._has_half_the_text(released):
            return False
        blanks = {cell.grade_id: cell.text for cell in released.cells if cell.is_answer}
        labelled = [cell for cell in self.cells if cell.grade_id in blanks]
        if released.test_texts:
            return bool(labelled) and all(cell.text == blanks[cell.grade_id] for cell in labelled)
        return bool(labelled or self._texts_of(released))

    def _has_half_the_text(self, released: ReleasedNotebook) -> bool:
        return len(self._texts_of(released)) >= HALF * len(released.texts)

    def is_doubtful(self, released: ReleasedNotebook) -> bool:
        """Whether it has little of the released notebook, and few of its answers."""
        if self._has_half_the_text(released):
            return False
        likeness = self.likeness(released)
        return likeness.overall < HALF and likeness.answers < HALF
