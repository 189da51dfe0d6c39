"""How much is read. docs/documents.md lists each of these."""

from greenroom_simulation.errors import BadInput

FILES = 2_000
CHARACTERS = 20_000_000
"""Of all a study's documents together: some thirty long books."""
PAGES = 5_000
DOCUMENT_BYTES = 200_000_000
TEXT_BYTES = 60_000_000
TABLE_BYTES = 500_000_000
"""Twice what 100,000 agents take, each with a page of biography."""
SURVEY_BYTES = 100_000_000
TABLE_LINES = 20_000_000
UNPACKED_BYTES = 200_000_000
PARSER_BYTES = 2_000_000_000
PARSER_SECONDS = 300


def megabytes(size: int) -> str:
    return f"{size // 10**6:,} MB"


def require_short(characters: int, name: str) -> None:
    if characters > CHARACTERS:
        raise BadInput(f"{name} has more than {CHARACTERS:,} characters of text. Give an extract.")
