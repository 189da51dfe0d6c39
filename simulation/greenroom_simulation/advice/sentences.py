"""A text as numbered sentences, so that a model can point at one and code can copy it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from greenroom_simulation.text import sentences_of


@dataclass(frozen=True)
class Numbered:
    text: str

    @cached_property
    def spans(self) -> dict[int, tuple[int, int]]:
        """By number, from 1."""
        spans, end = [], 0
        for sentence in sentences_of(self.text):
            start = self.text.index(sentence, end)
            end = start + len(sentence)
            spans.append((start, end))
        return dict(enumerate(spans, 1)) or {1: (0, len(self.text))}

    @cached_property
    def sentences(self) -> dict[int, str]:
        return {number: self.text[start:end] for number, (start, end) in self.spans.items()}

    @cached_property
    def shown(self) -> str:
        """With its paragraphs as they are."""
        return self.changed({n: f"[{n}] {sentence}" for n, sentence in self.sentences.items()})

    def changed(self, new: Mapping[int, str]) -> str:
        """With these sentences in place of its own. An empty one is taken out."""
        lines = "".join(after for _, after in self.pieces(new)).split("\n")
        kept = [""]
        for line, old in zip(map(str.strip, lines), self.text.split("\n"), strict=True):
            # A blank line stays only if it was blank before, and does not follow another.
            if line or (kept[-1] and not old.strip()):
                kept.append(line)
        return "\n".join(kept).strip()

    def pieces(self, new: Mapping[int, str]) -> Iterator[tuple[str, str]]:
        """Each sentence and each gap, before and after. One that goes takes its space with it."""
        end = 0
        for number, (start, stop) in self.spans.items():
            yield self.text[end:start], self.text[end:start]
            after = new.get(number, self.text[start:stop])
            end = stop + (not after and self.text[stop : stop + 1] == " ")
            yield self.text[start:end], after
        yield self.text[end:], self.text[end:]
