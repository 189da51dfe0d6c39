"""A pretest as it is asked for, and drafts that are added to one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from greenroom._spec.audience import bare_audience
from greenroom._spec.checks import check_pretest
from greenroom._spec.drafts import Drafts
from greenroom._spec.inputs import gather
from greenroom._spec.plan import StudySpec
from greenroom_adapters.documents.reader import Reader
from greenroom_simulation.errors import BadInput
from greenroom_simulation.knowledge import Document, Role


def audience_option(typed: str | None, segment_by: Sequence[str]) -> dict[str, object] | None:
    """A file is found from the current folder, even if a study file lies elsewhere."""
    if typed is None:
        if segment_by:
            raise BadInput("--segment-by goes with --audience.")
        return None
    entry = bare_audience(typed)
    assert isinstance(entry, dict)
    if "file" in entry or (len(typed.encode(errors="replace")) < 255 and Path(typed).is_file()):
        entry = {"file": str(Path(typed).expanduser().absolute())}
    return entry | {"segment_by": list(segment_by)}


@dataclass(frozen=True)
class PretestRequest:
    drafts: Sequence[Path]
    """Or one study file."""
    background: Sequence[Path] = ()
    private: Sequence[Path] = ()
    author: str | None = None
    options: Mapping[str, object] = field(default_factory=dict)
    """Keys of the study file, with None for those that are not given."""

    def study(self, reader: Reader, people: int | None) -> StudySpec:
        """`people` is for where neither the options nor a study file say."""
        if not self.drafts:
            raise BadInput("Give the drafts to compare, or one study .yaml.")
        files = [path for path in self.drafts if path.suffix.lower() in (".yaml", ".yml")]
        drafts = Drafts([p for p in self.drafts if p not in files], self.private, self.author)
        options = {**self.options, "pretest_only": True}
        return gather([*files, *self.background], None, options, reader, drafts, people)

    def additions(self, stored: StudySpec, reader: Reader) -> dict[str, str]:
        """Its drafts. Whatever else it gives must be as the stored pretest has it."""
        if not stored.plan.is_pretest:
            raise BadInput(
                "That folder holds a study, which is never overwritten. Give a new --out."
            )
        asked = self.study(reader, stored.plan.people)
        ours, theirs = _terms(asked), _terms(stored)
        given = {name for name, value in self.options.items() if value is not None}
        given |= {"author"} if self.author is not None else set()
        given |= {name for name in ("background", "private documents") if ours[name]}
        if self.drafts[0].suffix.lower() in (".yaml", ".yml"):
            given |= ours.keys() - {"audience", "people", "proposition"}
            given |= {name for name in ("audience", "proposition") if ours[name]}
        if changed := [name for name in ours if name in given and ours[name] != theirs[name]]:
            raise BadInput(
                f"That folder holds a pretest that differs in its {changed[0]}. To add a draft to "
                "it, give only the draft. For a new pretest, give a new --out."
            )
        return asked.plan.pretested


def _terms(study: StudySpec) -> dict[str, object]:
    def texts(role: Role) -> list[str]:
        return sorted(document.text for document in study.documents if document.role is role)

    plan, given = study.plan, study.given
    parts = given.audience.description, given.audience.people, plan.cast.segments, given.public
    return {
        "background": texts(Role.PUBLIC),
        "private documents": texts(Role.PRIVATE),
        "author": plan.first_drafts[0].names,
        "proposition": plan.proposition,
        "people": plan.people,
        "audience": parts if any(parts) else None,
        "seed": plan.seed,
    }


def with_drafts(study: StudySpec, drafts: Mapping[str, str]) -> StudySpec:
    """One that it has already, by that name and with that text, is not added again."""
    plan, documents = study.plan, list(study.documents)
    if not plan.is_pretest:
        raise BadInput("Only a pretest takes further drafts. Branch a study to add a statement.")
    for name, text in drafts.items():
        if name not in plan.variants:
            added = {name: [replace(plan.first_drafts[0], text=text)]}
            plan = replace(plan, variants=plan.variants | added)
            documents.append(Document(name, text, Role.ANNOUNCEMENT))
        elif plan.pretested.get(name) != text:
            raise BadInput(
                f"The pretest already has a different draft called {name}. Give the new one "
                "another name."
            )
    check_pretest(plan)
    return StudySpec(plan, study.given, documents)
