"""Lateness and penalties, from the settings."""

import sys
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from functools import cache
from typing import Any

from grader.common.errors import GraderError
from grader.common.times import add_days, parse_time
from grader.course import CONFIG, Course
from grader.records.facts import Lateness, PenaltyRule, Policy


def days_late(policy: Policy, received: datetime | None, deadline: datetime | None) -> int:
    """Days or parts of one, by the course's clock. The grace period applies at the end of each."""
    if received is None or deadline is None:
        return 0
    received -= policy.grace
    if received <= deadline:
        return 0
    days = max(1, (received - deadline).days)
    while add_days(deadline, days, policy.zone) < received:
        days += 1
    return days


def moved_extension(
    extension: timedelta, old: datetime | None, new: datetime | None, zone: tzinfo
) -> timedelta:
    """An extension of whole days stays one, though the clocks change within only one of its two spans."""
    if old and new and old != new:
        days = round(extension / timedelta(days=1))
        if add_days(old, days, zone) == old + extension:
            return add_days(new, days, zone) - new
    return extension


def configured_deadlines(course: Course) -> dict[str, datetime]:
    deadlines = {}
    for name, text in course.settings.deadlines.items():
        try:
            deadlines[name] = parse_time(text, course.timezone)
        except ValueError as error:
            raise GraderError(f"{course.root / CONFIG}: the deadline of {name}: {error}.") from None
    return deadlines


def policy_of(course: Course) -> Policy:
    settings = course.settings
    return Policy(
        zone=course.timezone,
        grace=timedelta(minutes=settings.grace_minutes),
        late_days=settings.late_days,
        penalty=_penalty_rule(course),
        max_attempts=settings.max_attempts,
        best_counts=settings.attempt_that_counts == "best",
    )


@dataclass(frozen=True)
class _DailyPenalty:
    """A value, so that two policies with the same rate are equal."""

    rate: float

    def __call__(self, late: Lateness, score: float, maximum: float) -> float:
        return round(self.rate * late.days * maximum, 9)


def _penalty_rule(course: Course) -> PenaltyRule | None:
    """By our setting, else by nbgrader's late plugin."""
    if rate := course.settings.penalty_per_day:
        return _DailyPenalty(rate)
    own_plugin = course.option("AssignLatePenalties", "plugin_class", None)
    if not own_plugin and course.option("LateSubmissionPlugin", "penalty_method", "none") == "none":
        return None

    @cache
    def plugin() -> Any:
        from nbgrader.preprocessors import AssignLatePenalties

        sys.path.insert(0, str(course.started_in))
        try:
            holder = AssignLatePenalties(config=course.config)
            return holder.plugin_class(parent=holder)
        finally:
            sys.path.remove(str(course.started_in))

    def by_plugin(late: Lateness, score: float, maximum: float) -> float | None:
        return plugin().late_submission_penalty(late.student, score, late.seconds)

    return by_plugin
