"""Names and pseudonyms for the cast."""

from collections import defaultdict
from collections.abc import Iterable

from faker import Faker
from faker.config import AVAILABLE_LOCALES

from greenroom_simulation.cast.profile import Gender
from greenroom_simulation.chance import chance, seed_for

# Common words, each of them one token: a prompt on the forum names twenty pseudonyms or more.
_FIRST_HALVES = (
    "Blue", "Bright", "Cold", "Cool", "Deep", "Dry", "Fast", "Fresh", "Gold", "Grand", "Green",
    "High", "Iron", "Late", "Little", "Long", "North", "Plain", "Quick", "Quiet", "Silver",
    "Slow", "Small", "Soft", "South", "Still", "Tall", "Warm", "West", "Wild",
)  # fmt: skip
_SECOND_HALVES = (
    "Ant", "Bay", "Bee", "Bird", "Book", "Cat", "Cloud", "Dog", "Field", "Fish", "Hill", "Lake",
    "Leaf", "Light", "Moon", "Path", "Rain", "River", "Road", "Rock", "Rose", "Sea", "Sky",
    "Snow", "Star", "Stone", "Sun", "Tree", "Wave", "Wind", "Wood",
)  # fmt: skip
_GIVEN_NAMES = 1000
_TRIES = 3
"""For a given name that is new, so that readers can tell agents apart."""


class Names:
    """No two are the same, whatever their letter case."""

    def __init__(self, taken: Iterable[str], seed: int, language: str) -> None:
        """`language` is an ISO 639 code. Names are English where Faker has none in it."""
        locales = ["en_US" if language == "en" else f"{language}_{language.upper()}"]
        locales += sorted(
            locale for locale in AVAILABLE_LOCALES if locale.startswith(f"{language}_")
        )
        self._faker = Faker(next((n for n in locales if n in AVAILABLE_LOCALES), "en_US"))
        self._faker.seed_instance(seed_for(seed, "names"))
        self._is_family_first = language in ("zh", "ko")
        self._random = chance(seed, "handles")
        self._taken = {name.casefold() for name in taken}
        self._given: set[str] = set()
        self._drawn: defaultdict[Gender, list[str]] = defaultdict(list)

    def name(self, gender: Gender = "any") -> str:
        """A given name and an initial, which cannot be mistaken for a person in the documents."""
        drawn, faker = self._drawn[gender], self._faker
        if len(drawn) == _GIVEN_NAMES:  # Faker is too slow for a large public.
            return self._unique(self._random.choice(drawn))
        draws = {"women": faker.first_name_female, "men": faker.first_name_male}
        draw = draws.get(gender, faker.first_name)
        given = next((n for _ in range(_TRIES) if (n := draw()) not in self._given), None) or draw()
        self._given.add(given)
        initial = faker.last_name()[0]
        drawn.append(initial + given if self._is_family_first else f"{given} {initial}")
        return self._unique(drawn[-1])

    def handle(self) -> str:
        """It says nothing of its owner."""
        return self._unique("".join(map(self._random.choice, (_FIRST_HALVES, _SECOND_HALVES))))

    def _unique(self, stem: str) -> str:
        name, most = stem, 1
        while name.casefold() in self._taken:
            name = f"{stem}{self._random.randint(2, most := most * 10)}"
        self._taken.add(name.casefold())
        return name
