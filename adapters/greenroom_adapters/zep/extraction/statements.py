"""No sentence is lost to a search of edges: one that no fact holds becomes an edge itself."""

from collections.abc import Mapping, Sequence
from uuid import UUID, uuid4, uuid5

from greenroom_adapters.graph.changes import Changes
from greenroom_adapters.graph.records import STATEMENT, Edge, Node
from greenroom_adapters.graph.tenses import stated_date
from greenroom_adapters.zep.episodes import whole_sentences
from greenroom_adapters.zep.extraction.reading import Reading
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_simulation.text import figures, has_words, spelling, stems, words

_FROM_IT, _HELD = 0.5, 0.7
"""The share of the shorter's words that shows a fact to be from a sentence, and the share of a
sentence's that such facts must hold."""


def home_of_statements(graph: Graph) -> str:
    """The uuid of the node for sentences that name nothing."""
    return str(uuid5(UUID(graph.uuid), "statements"))


def keep_every_sentence(changes: Changes, reading: Reading, known: Mapping[str, str]) -> None:
    episode, facts = changes.episode, [edge.fact for edge in changes.stated]
    names = {**changes.names, **known}
    of_names = stems(" ".join(names))
    said = (sentence for part in reading.passages for sentence in whole_sentences(part.text))
    for sentence in dict.fromkeys(said):
        if not has_words(sentence) or _is_held(sentence, facts, of_names):
            continue
        if uuid := _subject(sentence, names):
            is_a_greeting = len(words(sentence)) - len(words(changes.nodes[uuid].name)) < 2
            changes.mention(node := changes.nodes[uuid], [] if is_a_greeting else [sentence])
        elif reading.strict:
            continue  # It would need a node with no type.
        else:
            uuid = home_of_statements(reading.graph)
            node = changes.node(uuid) or Node(uuid, "Other statements", changes.now)
            changes.mention(node)
        # Its uuid follows from its words, so that a repeat is found without reading every edge.
        old = changes.edge(uuid := str(uuid5(UUID(node.uuid), sentence)))
        if old and (old.fact != sentence or (old.expired_at and episode.created_at > old.told_at)):
            old, uuid = None, str(uuid4())
        told, valid = episode.created_at, stated_date(sentence) or episode.created_at
        changes.state(
            old or Edge(uuid, node.uuid, node.uuid, STATEMENT, sentence, changes.now, told, valid)
        )


def _subject(sentence: str, names: Mapping[str, str]) -> str | None:
    """The first entity that it names."""
    spelt = {name: found for name in names if (found := spelling(name, sentence))}
    first = min(spelt, key=lambda name: (sentence.find(spelt[name]), -len(name)), default=None)
    return names[first] if first else None


def _is_held(sentence: str, facts: Sequence[str], of_names: frozenset[str]) -> bool:
    """Word for word, or in paraphrases that have all of its figures and most of its other words."""
    if any(sentence in fact for fact in facts):
        return True
    own = stems(sentence)
    from_it = " ".join(
        fact
        for fact in facts
        if len(stems(fact) & own) >= _FROM_IT * min(len(stems(fact)), len(own))
    )
    wanted = own - of_names
    return (
        bool(wanted)
        and len(wanted & stems(from_it)) >= _HELD * len(wanted)
        and figures(sentence) <= figures(from_it)
    )
