"""Grading on submission: exchange -> receiving -> attempts -> counting -> publishing, run by `service`."""
