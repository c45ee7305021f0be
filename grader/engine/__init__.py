"""Joins the stages: one function grades a notebook, and everything else here feeds it."""
