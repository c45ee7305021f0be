"""Canvas and Moodle: class lists and submissions come in, grades and feedback go back."""
