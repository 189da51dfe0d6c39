"""A PDF has only letters at places. These modules find its lines, columns and paragraphs again."""
