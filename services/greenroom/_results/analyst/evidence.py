"""A report's own blocks as evidence, so that the analyst reads what the reader will."""

from collections.abc import Iterable, Iterator

from greenroom._results.notes import Evidence
from greenroom._results.record import StudyRecord
from greenroom._results.report.blocks import (
    Block,
    Figures,
    Heading,
    Paragraph,
    Post,
    Table,
    flattened,
)


def of_post(record: StudyRecord, post: Post) -> Evidence:
    run, where = post.run, record.within(post.run)
    return Evidence("post", post.byline + where, post.text, run.variant, run.replicate, post.number)


def of_blocks(record: StudyRecord, title: str, blocks: Iterable[Block]) -> Iterator[Evidence]:
    runs, under = {record.name_of(history.run) for history in record.featured}, ""
    for block in flattened(blocks):
        match block:
            case Post():
                yield of_post(record, block)
            case Heading(_, text) if text in runs:
                under = f"In {text}: "
            case _:
                yield from (Evidence("metric", title, under + line) for line in figures_in(block))


def figures_in(block: Block) -> list[str]:
    match block:
        case Heading(_, text):
            return [text]
        case Paragraph(text, lead):
            return [f"{lead} {text}".strip()]
        case Figures(items):
            return ["; ".join(f"{value} {label}" for value, label in items)]
        case Table(head, rows):
            return ["; ".join(map(": ".join, zip(head, row, strict=True))) for row in rows]
    return []
