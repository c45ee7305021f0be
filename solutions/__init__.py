"""The reference library, and the source of every model answer."""
