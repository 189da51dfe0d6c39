"""What a pretest found, as words, a report and data."""
