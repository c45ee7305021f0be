"""Modules that `grader build` ships beside each notebook that imports them. They hold no answers."""
