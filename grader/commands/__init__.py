"""One module a command. Each has `run`, which takes the options that `grader.cli` declares."""
