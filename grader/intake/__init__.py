"""Finds a student's notebooks and rebuilds each on the instructor's. Never changes a submitted file."""
