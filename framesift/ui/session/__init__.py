"""One visitor's video, rows, answers and actions."""
