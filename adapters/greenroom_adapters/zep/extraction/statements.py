"""No sentence is lost to a search of edges: one that no fact holds becomes an edge itself."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID, uuid4, uuid5

from greenroom_adapters.graph.names import name_of
from greenroom_adapters.graph.records import STATEMENT, Edge, Node
from greenroom_adapters.graph.tenses import stated_date
from greenroom_adapters.zep.episodes import whole_sentences
from greenroom_adapters.zep.extraction.changes import Changes
from greenroom_adapters.zep.extraction.reading import Reading
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_simulation.text import figures, has_words, spelling, stems, words

_HELD = 0.7
"""The share of a sentence's words that its paraphrases must have."""
_NEGATION = re.compile(r"\b(?:not?|never|non)\b|n['’]t\b|[不没未无]", re.IGNORECASE)
_SLIGHT = set(words("a an the is am are was be has had do did of in on at to by for and but or as"))
_SLIGHT |= set(words("so i me my we us our you he him his she her it its s m ve ll re d"))


def uuid_of_statement(node: str, sentence: str) -> str:
    """It follows from the words, so that a repeat is found without reading every edge."""
    return str(uuid5(UUID(node), sentence))


def home_of_statements(graph: Graph) -> str:
    """The uuid of the node for sentences that name nothing."""
    return str(uuid5(UUID(graph.uuid), "statements"))


def keep_every_sentence(changes: Changes, reading: Reading, *, paraphrased: bool) -> None:
    said = (sentence for part in reading.passages for sentence in whole_sentences(part.text))
    sentences, facts = list(filter(has_words, dict.fromkeys(said))), changes.stated
    sources = _by_sentence(facts, sentences) if paraphrased else {}
    of_names, names = _terms(" ".join(changes.names)), _names(changes)
    for sentence in sentences:
        own = sources.get(sentence, [])
        if any(sentence in edge.fact for edge in facts) or _is_held(sentence, own, of_names):
            continue
        if subject := _subject(sentence, names) or next((edge.source for edge in own), None):
            node = changes.nodes[subject]
        elif reading.strict:
            continue  # It would need a node with no type.
        else:
            home = home_of_statements(reading.graph)
            node = changes.node(home) or Node(home, "Other statements", changes.now)
        changes.state(edge := _statement(changes, node, sentence, own))
        is_a_greeting = len(words(sentence)) - len(words(node.name)) < 2
        changes.mention(
            node, [sentence] if subject and not (is_a_greeting or edge.expired_at) else []
        )


def _statement(changes: Changes, node: Node, sentence: str, paraphrases: Sequence[Edge]) -> Edge:
    told, uuid = changes.episode.created_at, uuid_of_statement(node.uuid, sentence)
    old = changes.edge(uuid)
    if old and old.fact == sentence and not (old.expired_at and told > old.told_at):
        return old
    valid, uuid = stated_date(sentence) or told, str(uuid4()) if old else uuid
    new = Edge(uuid, node.uuid, node.uuid, STATEMENT, sentence, changes.now, told, valid)
    if not paraphrases:
        return new
    # Or it would stand after the fact that it gave has ended.
    fact = min(paraphrases, key=lambda edge: edge.invalid_at is not None)
    times = ("valid_at", "invalid_at", "expired_at", "superseded_by", "stated_end")
    return replace(new, **{name: getattr(fact, name) for name in times})


def _names(changes: Changes) -> dict[str, str]:
    """With each surname, and each name without its brackets, that only one node has."""
    short = defaultdict[str, set[str]](set)
    for name, uuid in changes.names.items():
        plain = replace(changes.nodes[uuid], name=name.partition("(")[0].strip() or name)
        for form in (plain.name.casefold(), name_of(plain).key):
            short[form].add(uuid)
    return {form: min(uuids) for form, uuids in short.items() if len(uuids) == 1} | changes.names


def _subject(sentence: str, names: dict[str, str]) -> str | None:
    """The first entity that it names. A surname of one character counts only at its opening."""
    places = {
        name: sentence.find(found)
        for name in names
        if (found := spelling(name, sentence)) and (len(name) > 1 or sentence.startswith(found))
    }
    first = min(places, key=lambda name: (places[name], -len(name)), default=None)
    return names[first] if first else None


def _terms(text: str) -> frozenset[str]:
    short = {word for word in words(text) if len(word) < 4 and word[0] < "\u0e00"}
    return stems(text) | (short - _SLIGHT)


def _by_sentence(facts: Sequence[Edge], sentences: Sequence[str]) -> dict[str, list[Edge]]:
    """A fact is from the sentence most like it, and from any that it has all the words of."""
    found, terms = defaultdict[str, list[Edge]](list), {s: _terms(s) for s in sentences}
    for edge in facts:
        own = _terms(edge.fact)
        likeness = {s: len(own & its) / len(own | its) for s, its in terms.items() if own & its}
        best = max(likeness, key=likeness.__getitem__, default=None)
        for sentence in likeness:
            if sentence == best or terms[sentence] <= own:
                found[sentence].append(edge)
    return found


def _is_held(sentence: str, paraphrases: Sequence[Edge], of_names: frozenset[str]) -> bool:
    """They must have its figures, any negation, and most of its other words."""
    text, wanted = " ".join(edge.fact for edge in paraphrases), _terms(sentence) - of_names
    return (
        bool(text and wanted)
        and len(wanted & _terms(text)) >= _HELD * len(wanted)
        and figures(sentence) <= figures(text)
        and (bool(_NEGATION.search(text)) or not _NEGATION.search(sentence))
    )
