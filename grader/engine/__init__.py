"""Joins the stages: one function grades a notebook, and everything else here feeds it."""

import os


def cores() -> int:
    """The processors that this process may use."""
    return len(os.sched_getaffinity(0))
