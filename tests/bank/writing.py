def writer(signature):
    """Makes the source of a function from the lines of its body."""
    return lambda *lines: "\n    ".join([f"def {signature}:", *lines])
