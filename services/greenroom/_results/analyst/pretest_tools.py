"""What the analyst can look up in a pretest."""

from greenroom._results.analyst.evidence import figures_in
from greenroom._results.analyst.sources import FOUND, Releases, tool_schema, typical
from greenroom._results.notes import Evidence
from greenroom._results.pretest.record import PretestRecord, ReaderComment
from greenroom._results.report import advice, opening, pretest
from greenroom._results.report.blocks import Block, Table
from greenroom_simulation.model import Reply
from greenroom_simulation.progress import Progress
from greenroom_simulation.queries.interviews import Interviewee
from greenroom_simulation.router import ModelRouter
from greenroom_simulation.rules import Stage
from greenroom_simulation.schemas import Schema
from greenroom_simulation.search import Index


class PretestTools:
    menu = (
        "search_comments finds what readers said. metrics gives figures. interview puts a question "
        "to a reader of one draft, who must learn nothing of any other."
    )

    def __init__(self, record: PretestRecord, router: ModelRouter, progress: Progress) -> None:
        self.plan, self.brief = record.study.plan, record.brief
        self.releases: Releases = {name: [text] for name, text in record.drafts.items()}
        self._record = record
        self._router = router
        self._progress = progress
        self._readers = {reader.name: reader for reader in typical(record.readers)}
        self._comments = Index(record.comments, lambda c: f"{c.draft} {c.segment} {c.text}")
        self._topics: dict[str, list[Block]] = {
            "verdict": [*opening.verdict_blocks(record), opening.standing(record)],
            "measures": [pretest.levels(record.verdict)],
        }
        if tables := [block for block in pretest.details(record) if isinstance(block, Table)]:
            self._topics["support by segment"] = list(tables)
        if found := record.advice:
            for name, markup in found.markup.items():
                weightiest = sorted(markup.sentences, key=lambda each: each.removal is None)
                self._topics[f"sentences of {name}"] = [advice.markup_table(weightiest)]
                self._topics[f"missing from {name}"] = list(advice.missing(markup.missing))
            best = advice.tested(found.rewrites[0], record.drafts[found.draft], whole=False)
            self._topics["rewrite and decisions"] = [*best, *advice.decisions(found)]
            if asked := list(advice.press(found.press_questions)):
                self._topics["press questions"] = asked

    def schema(self, *, may_write: bool) -> Schema:
        choices = self._topics, self._readers, self.releases
        return tool_schema(["search_comments"], *choices, may_write=may_write)

    def start(self, question: str) -> list[Evidence]:
        comments = [*self._comments.search(question, FOUND), *self._record.comments]
        figures = [*self._figures("verdict")[:2], *self._figures("measures")]
        return [*figures, *map(_evidence, dict.fromkeys(comments))]

    async def use(self, call: Reply) -> list[Evidence]:
        match call["tool"]:
            case "search_comments":
                return list(map(_evidence, self._comments.search(call["words"], FOUND)))
            case "metrics":
                return self._figures(call["of"])
            case _:
                return [await self._interview(call["agent"], call["variant"], call["question"])]

    def _figures(self, topic: str) -> list[Evidence]:
        lines = (line for block in self._topics[topic] for line in figures_in(block))
        return [Evidence("metric", topic[0].upper() + topic[1:], line) for line in lines]

    async def _interview(self, name: str, draft: str, question: str) -> Evidence:
        reader, viewpoint = self._readers[name], self._record.viewpoint(draft)
        model = self._router.of(Stage.TURNS, reader)
        said = await Interviewee(model, viewpoint, reader, self._progress).answer(question)
        source = f"An interview with {name} (simulated), who read {draft}"
        return Evidence("interview", source, said.answer, draft, question=question)


def _evidence(comment: ReaderComment) -> Evidence:
    source = f"{comment.agent} (simulated), of {comment.segment}, on reading {comment.draft}"
    return Evidence("post", source, comment.text, comment.draft)
