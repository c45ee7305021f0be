"""Marking by hand, one question at a time across the class, with remarks that carry points.

nbgrader's manual marks and comments stay the only facts about a mark. The tables here say which remarks made them.
"""

from grader.marking.answers import (
    Answer,
    ClassAnswers,
    Marking,
    cells_to_review,
    count_progress,
    read_answers,
)
from grader.marking.cells import GradedCell, graded_cells
from grader.marking.choosing import Claims, Selection, identical_to, marked_twin, next_answer
from grader.marking.remarks import Remark, read_points
from grader.marking.saving import OutOfDate, add_remark, delete_remark, edit_remark, save_marking
from grader.marking.showing import answer_document, heading_of, scheme_document

__all__ = [
    "Answer",
    "Claims",
    "ClassAnswers",
    "GradedCell",
    "Marking",
    "OutOfDate",
    "Remark",
    "Selection",
    "add_remark",
    "answer_document",
    "cells_to_review",
    "count_progress",
    "delete_remark",
    "edit_remark",
    "graded_cells",
    "heading_of",
    "identical_to",
    "marked_twin",
    "next_answer",
    "read_answers",
    "read_points",
    "save_marking",
    "scheme_document",
]
