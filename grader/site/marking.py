"""The pages on which staff mark by hand."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from grader import marking
from grader.common.errors import GraderError
from grader.marking import Answer, ClassAnswers, GradedCell, Marking, OutOfDate, Selection
from grader.records import Gradebook
from grader.site.base import Page, problem
from grader.site.login import Route
from grader.site.roles import Role
from grader.site.templating import counted

PAGE_SIZE = 100


class MarkingPage(Page):
    role = role_to_change = Role.ASSISTANT
    section = "marking"

    def cell_url(self, cell: GradedCell, *parts: str, **query: object) -> str:
        return self.url("marking", cell.assignment, cell.notebook, cell.name, *parts, **query)


class Overview(MarkingPage):
    """Progress on every question that is marked by hand or has marks to review, or on all of one assignment's."""

    async def get(self) -> None:
        self.page("marking.html", cell_url=self.cell_url, **await self.read(self._values))

    def _values(self) -> dict[str, Any]:
        book, chosen = Gradebook(self.course), self.get_argument("assignment", "")
        if chosen and chosen not in book.registered:
            raise problem(404, "There is no such assignment.")
        graded = {
            name: marking.graded_cells(book, name) for name in ([chosen] if chosen else book.registered)
        }
        listed = [cell for theirs in graded.values() for cell in theirs]
        with book.reading() as db:
            if not chosen:
                to_review = marking.cells_to_review(db)
                listed = [cell for cell in listed if cell.by_hand or cell.grade_key in to_review]
            progress = marking.count_progress(db, listed)
        cells = {name: [cell for cell in theirs if cell in progress] for name, theirs in graded.items()}
        headings = {cell: marking.heading_of(cell) for cell in listed}
        student = self.get_argument("student", "") if chosen else ""
        return {
            "chosen": chosen,
            "student": student,
            "cells": cells,
            "progress": progress,
            "headings": headings,
        }


class QuestionPage(MarkingPage):
    """A page about one question. Its address says which answers are wanted, and whether with names."""

    cell: GradedCell
    neighbours: list[GradedCell]  # all the assignment's

    async def prepare(self) -> None:
        await super().prepare()
        if not self._finished:
            await self.read(self._find_cell)

    def _find_cell(self) -> None:
        path = self.path_kwargs
        self.book = Gradebook(self.course)
        self.neighbours = marking.graded_cells(self.book, path["assignment"])
        for cell in self.neighbours:
            if (cell.notebook, cell.name) == (path["notebook"], path["cell"]):
                self.cell = cell
                return
        raise problem(404, "There is no such question.")

    @property
    def claims(self) -> marking.Claims:
        return self.settings.setdefault("marking_claims", marking.Claims())

    @property
    def names(self) -> bool:
        return bool(self.get_argument("names", ""))

    def answers(self, only: str | None = None) -> ClassAnswers:
        with self.book.reading() as db:
            return marking.read_answers(self.course, db, self.cell, only=None if only is None else [only])

    def shared_values(self, everyone: ClassAnswers) -> dict[str, Any]:
        return {
            "cell": self.cell,
            "heading": marking.heading_of(self.cell),
            "everyone": everyone,
            "to_mark": sum(answer.needs_marking for answer in everyone.answers),
            "blank": sum(answer.is_blank for answer in everyone.answers),
            "uses": Counter(key for answer in everyone.answers for key in answer.marking.remarks),
            "names": self.names,
            "cell_url": self.cell_url,
            "here": partial(self.cell_url, self.cell, names=1 if self.names else None),
        }


@dataclass
class _Turn:
    """What the desk shows next."""

    stay_on: str = ""  # the id of an answer. Without one, it moves on to the one past `after`.
    after: str = ""
    draft: Marking | None = None  # the marker's unsaved choices for `stay_on`
    said: str = ""
    refusal: str = ""
    retyped: dict[str, str] = field(default_factory=dict)  # fields to give back as they were typed


class Desk(QuestionPage):
    """One answer at a time. marking.js sends the form, and swaps in the part of the page that comes back."""

    @property
    def selection(self) -> Selection:
        return Selection(self.get_argument("show", "") or "todo")

    async def get(self, **_: str) -> None:
        await self._show(_Turn(stay_on=self.get_argument("answer", "")))

    async def post(self, **_: str) -> None:
        answer = self.get_argument("answer")
        action, _colon, remark = self.get_argument("action", "save").partition(":")
        if action == "skip":
            await self._show(_Turn(after=answer))
            return
        turn = _Turn(stay_on=answer)
        try:
            turn.draft = Marking(
                remarks=frozenset(self.get_arguments("remark")),
                note="\n".join(map(str.rstrip, self.get_argument("note", "").splitlines())),
            )
            if typed := self.get_argument("mark", ""):
                turn.draft = turn.draft._replace(typed=marking.read_points(typed))
            if action != "stay":
                await self.site.writing(partial(self._act, action, remark, turn, turn.draft))
        except OutOfDate as error:
            turn.refusal = str(error)
        except GraderError as error:
            turn.refusal = str(error)
            turn.retyped = {name: self.get_argument(name, "") for name in ("text", "points")}
        await self._show(turn)

    def _act(self, action: str, remark_id: str, turn: _Turn, draft: Marking) -> None:
        course, cell, by, given = self.course, self.cell, self.person.name, self.get_argument
        from_zero = given("from_zero", "") == "1"
        if action == "save":
            self._save(turn, draft)
        elif action == "clear":
            count = marking.save_marking(course, cell, self._seen(), Marking(), by=by)
            turn.draft, turn.said = None, f"Took the marking off {counted(count, 'answer')}."
        elif action == "add":
            points = marking.read_points(given("points", "") or "0", deduct=not from_zero)
            added = marking.add_remark(course, cell, given("text", ""), points, from_zero=from_zero, by=by)
            turn.draft = draft._replace(remarks=draft.remarks | {added.id}, typed=None)
        elif action == "edit":
            version, text = given(f"version-{remark_id}"), given(f"text-{remark_id}")
            points = marking.read_points(given(f"points-{remark_id}") or "0", deduct=not from_zero)
            count = marking.edit_remark(course, cell, remark_id, version, text, points, by=by)
            turn.said = f"Changed the remark on {counted(count, 'answer')}."
        elif action == "delete":
            count = marking.delete_remark(course, cell, remark_id, given(f"version-{remark_id}"), by=by)
            turn.said = f"Took the remark off {counted(count, 'answer')}."
        else:
            raise problem(400, "There is no such action.")

    def _seen(self) -> dict[str, str]:
        """The version of each answer that the form stands for. Identical answers have the same one."""
        ids = [self.get_argument("answer")]
        if self.get_argument("together", ""):
            ids += self.get_argument("identical", "").split()
        return dict.fromkeys(ids, self.get_argument("version"))

    def _save(self, turn: _Turn, draft: Marking) -> None:
        seen = self._seen()
        answer = self.answers(only=turn.stay_on).by_id.get(turn.stay_on)
        is_as_seen = answer is not None and answer.version == seen[answer.id]
        if answer and is_as_seen and answer.auto is None and not draft.gives_mark:
            raise GraderError("Not saved: choose a remark, give full marks or type a mark.")
        is_only_browsing = answer and is_as_seen and not answer.needs_marking and draft == answer.marking
        if not is_only_browsing:
            count = marking.save_marking(self.course, self.cell, seen, draft, by=self.person.name)
            turn.said = f"Saved {counted(count, 'answer')}."
            if count < len(seen):
                turn.said += f" Left out {len(seen) - count} that changed or got a mark meanwhile."
        turn.after, turn.stay_on, turn.draft = turn.stay_on, "", None

    async def _show(self, turn: _Turn) -> None:
        values = await self.read(partial(self._values, turn))
        self.page("marking_desk.html" if self._is_navigation() else "marking_panel.html", **values)

    def _values(self, turn: _Turn) -> dict[str, Any]:
        everyone, marker = self.answers(), self.person.name
        answer = everyone.by_id.get(turn.stay_on)
        if student := self.get_argument("student", ""):
            answer = next((one for one in everyone.answers if one.student == student), None)
            if not answer:
                raise problem(404, "That student has no graded work for this question.")
        others = self.claims.of_others(marker, everyone)
        if answer is None:
            answer = marking.next_answer(
                everyone, self.selection, after=turn.after, marker=marker, claims=self.claims
            )
        else:
            self.claims.claim(marker, everyone, answer)
        later = self.neighbours[self.neighbours.index(self.cell) + 1 :]
        values = self.shared_values(everyone) | {
            "answer": answer,
            "turn": turn,
            "selection": self.selection,
            "others": others,
            "previous": turn.after or self.get_argument("previous", ""),
            "next_question": next((cell for cell in later if cell.by_hand), None),
        }
        return values | self._form_values(everyone, answer, turn) if answer else values

    def _form_values(self, everyone: ClassAnswers, answer: Answer, turn: _Turn) -> dict[str, Any]:
        """A draft is given back only for the very answer that it was made for."""
        version = self.get_argument("version", "")
        draft, twin, together = answer.marking, None, self.cell.by_hand
        if turn.draft is not None and (answer.id, answer.version) == (turn.stay_on, version):
            draft, together = turn.draft, bool(self.get_argument("together", ""))
        elif turn.draft is not None and not (turn.refusal or turn.said):
            turn.refusal = "This answer or its marking has changed meanwhile. Here it is as it stands."
        elif answer.needs_marking and (twin := marking.marked_twin(everyone, answer)):
            draft = twin.marking
        identical = marking.identical_to(everyone, answer)
        return {"draft": draft, "twin": twin, "identical": identical, "together": together}


class Claim(QuestionPage):
    """An open desk renews its claim."""

    async def post(self, **_: str) -> None:
        wanted = self.get_argument("answer", "")
        everyone = await self.read(partial(self.answers, only=wanted))
        if everyone.answers:
            self.claims.claim(self.person.name, everyone, everyone.answers[0])
        else:
            self.claims.release(self.person.name)
        self.finish({})


class AnswerList(QuestionPage):
    async def get(self, **_: str) -> None:
        self.page("marking_list.html", **await self.read(self._values))

    def _values(self) -> dict[str, Any]:
        everyone, selection = self.answers(), Selection(self.get_argument("show", "") or "all")
        answers, search = selection.of(everyone), self.get_argument("search", "")
        if search:
            answers = [one for one in answers if search.casefold() in f"{one.student} {one.name}".casefold()]
        page = self.get_argument("page", "1")
        number = max(1, int(page)) if page.isdecimal() and len(page) < 9 else 1
        return self.shared_values(everyone) | {
            "selection": selection,
            "search": search,
            "answers": answers[(number - 1) * PAGE_SIZE : number * PAGE_SIZE],
            "found": len(answers),
            "number": number,
            "has_more": len(answers) > number * PAGE_SIZE,
        }


class SchemeFrame(QuestionPage):
    async def get(self, **_: str) -> None:
        self.sandboxed(await self.read(partial(marking.scheme_document, self.course, self.cell)))


class AnswerFrame(QuestionPage):
    async def get(self, **_: str) -> None:
        self.sandboxed(await self.read(self._document))

    def _document(self) -> str:
        wanted = self.get_argument("answer", "")
        cells = self.neighbours if self.get_argument("whole", "") else [self.cell]
        return marking.answer_document(
            self.answers(only=wanted), wanted, self.get_argument("version", ""), cells
        )


_QUESTION = r"marking/(?P<assignment>[^/]+)/(?P<notebook>[^/]+)/(?P<cell>[^/]+)"
ROUTES: list[Route] = [
    ("marking", Overview),
    (_QUESTION, Desk),
    (f"{_QUESTION}/claim", Claim),
    (f"{_QUESTION}/list", AnswerList),
    (f"{_QUESTION}/scheme", SchemeFrame),
    (f"{_QUESTION}/answer", AnswerFrame),
]
