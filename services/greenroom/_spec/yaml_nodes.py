"""YAML as a tree of text, once it is known to be small even with its aliases written out."""

import re
import unicodedata

import yaml

from greenroom_simulation.errors import BadInput

_DEEPEST = 20
_MOST_VALUES, _MOST_CHARACTERS = 100_000, 5_000_000
_MERGE = "<<"


def composed(text: str, path: str) -> yaml.Node | None:
    # Pasted from a page or a word processor, these look like spaces, or like nothing.
    text = re.sub("[\u00a0\u202f]", " ", re.sub("[\u200b\ufeff\x1a]", "", text))
    text = unicodedata.normalize("NFC", re.sub(r"(?<![ \t])[ \t]++(?=[\r\n]|\Z)", "", text))
    try:
        _require_small(text, path)
        root: yaml.Node | None = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise BadInput(f"{path}{line}: {error.problem}. {_hint(error)}") from None
    except yaml.reader.ReaderError as error:
        number = len(text[: error.position + 1].splitlines())
        raise BadInput(f"{path}, line {number}: there is a control character here.") from None
    except (yaml.YAMLError, ValueError, OverflowError):
        raise BadInput(f"{path} cannot be read as YAML.") from None
    return root


def pairs(mapping: yaml.Node) -> list[tuple[yaml.Node, yaml.Node]]:
    """With those that `<<: *other` brings in, unless the mapping has the same key itself."""
    own = [(key, value) for key, value in mapping.value if key.value != _MERGE]
    met = {str(key.value) for key, _ in own}
    for key, value in (pair for pair in mapping.value if pair[0].value == _MERGE):
        for source in value.value if isinstance(value, yaml.SequenceNode) else [value]:
            brought = pairs(source) if isinstance(source, yaml.MappingNode) else [(key, source)]
            own += [pair for pair in brought if str(pair[0].value) not in met]
            met.update(str(key.value) for key, _ in brought)
    return own


def _hint(error: yaml.MarkedYAMLError) -> str:
    if "'\\t'" in (error.problem or ""):
        return "Use spaces, not tabs."
    if "double-quoted" in (error.context or "") and "escape" in (error.problem or ""):
        return "Write a path with / or put it in single quotation marks."
    return "Text with a comma, colon or question mark in it may need quotation marks."


def _require_small(text: str, path: str) -> None:
    """Before any tree is built. An alias counts as all that it repeats."""
    anchors: dict[str | None, tuple[int, int, int]] = {}
    opened: list[tuple[str | None, int, int]] = []
    deepest = [0]
    values = characters = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        assert event.start_mark is not None
        here = f"{path}, line {event.start_mark.line + 1}"
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values, characters))
            deepest.append(len(opened))
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            (anchor, before, earlier), reached = opened.pop(), deepest.pop()
            anchors[anchor] = values - before, characters - earlier, reached - len(opened)
            deepest[-1] = max(deepest[-1], reached)
        elif isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = 1, len(event.value), 0
            values, characters = values + 1, characters + len(event.value)
            event.value.encode()  # Half of a surrogate pair could not be stored.
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise BadInput(
                    f"{here}: no `&{event.anchor}` ends above this `*{event.anchor}`. Text that "
                    "begins with * needs quotation marks."
                )
            more, longer, depth = anchors[event.anchor]
            values, characters = values + more, characters + longer
            deepest[-1] = max(deepest[-1], len(opened) + depth)
        if deepest[-1] > _DEEPEST:
            raise BadInput(f"{here}: this is nested more than {_DEEPEST} deep.")
        if values > _MOST_VALUES or characters > _MOST_CHARACTERS:
            raise BadInput(
                f"{here}: with its aliases written out, the file has more than {_MOST_VALUES:,} "
                f"values or {_MOST_CHARACTERS:,} characters."
            )
