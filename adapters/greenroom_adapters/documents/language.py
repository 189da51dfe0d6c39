"""Which language a study is in."""

from dataclasses import dataclass
from functools import cache

from babel import Locale
from py3langid.langid import MODEL_FILE, LanguageIdentifier

_SAMPLE_CHARACTERS = 20_000
_SURE = 0.5
# Standard text is often taken for these close relatives.
_STANDARD = {"wuu": "zh", "yue": "zh", "pcm": "en", "ary": "ar", "arz": "ar"}


@dataclass(frozen=True)
class Language:
    code: str
    name: str


def detect(text: str) -> Language | None:
    """None if the text is too short or too mixed to tell."""
    code, chance = _identifier().classify(text[:_SAMPLE_CHARACTERS])
    return named(_STANDARD.get(code, code)) if chance >= _SURE and code != "zxx" else None


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def named(wanted: str) -> Language:
    """By code or by English name. Any other name is passed to the model as it stands."""
    known = (Language(*entry) for entry in Locale("en").languages.items())
    matches = (it for it in known if wanted.casefold() in (it.code.casefold(), it.name.casefold()))
    return next(matches, Language("", wanted))
