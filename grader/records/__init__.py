"""The only writer of the gradebook: marks, their history, deadlines and penalties."""
