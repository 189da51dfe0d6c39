"""The analyst's part of a report: an outline, and then each section, kept as it is finished."""

from dataclasses import replace

from greenroom._results.analyst.checking import PointChecker
from greenroom._results.analyst.evidence import of_blocks
from greenroom._results.analyst.inquiry import Assignment, investigate, readable, system_prompt
from greenroom._results.analyst.tools import Tools
from greenroom._results.notes import Evidence, Item, Notebook, Notes, Outline, Point
from greenroom._results.report.topics import ANSWER, CHANGES
from greenroom._results.translation import _
from greenroom_simulation.errors import NoUsableReply
from greenroom_simulation.model import Model, Prompt, Question, Reply
from greenroom_simulation.progress import Progress
from greenroom_simulation.schemas import array, one_of, record, string
from greenroom_simulation.tasks import each
from greenroom_simulation.text import bullets, one_line, words
from greenroom_simulation.tokens import leading

_FOCUS_CHARACTERS, _TITLE_CHARACTERS = 120, 60
_ON_THE_FIRST_SCREEN = {ANSWER: (1, 400), CHANGES: (3, 240)}
"""How many points, of how many characters."""


async def write_report(
    model: Model, tools: Tools, notebook: Notebook, at_once: int, progress: Progress
) -> None:
    """What the notebook already holds is not written again, but a section that failed is."""
    progress.stage("Report", 1)
    if (outline := notebook.outline()) is None:
        notebook.keep_outline(outline := await _plan(model, tools, progress))
    failures = {topic: notes.failed for topic, notes in notebook.sections().items()}
    due = [item for item in outline.items if failures.get(item.topic) != 0]
    progress.more(len(due))
    progress.step()

    async def write(item: Item) -> None:
        steps = model.tier.analyst_steps + (item.topic == outline.weightiest)
        tries = failures.get(item.topic, 0)  # Or the log would give the same bad replies again.
        notes = await _section(model, tools, item, tries, steps, progress)
        failed = notes.failed and tries + 1
        notebook.keep_section(item.topic, replace(notes, own=item.own, failed=failed))
        progress.step()

    await each(due, write, at_once)


async def _section(
    model: Model, tools: Tools, item: Item, tries: int, steps: int, progress: Progress
) -> Notes:
    size = _ON_THE_FIRST_SCREEN.get(item.topic, (model.tier.analyst_points, model.tier.point))
    if item.own:
        task, start = f"What is there to say on this? {item.title}", tools.search_posts(item.title)
    else:
        topic = tools.topics[item.topic]
        behind = topic.background(tools.study) if topic.background else ()
        task, start = topic.task, list(of_blocks(tools.study, _(topic.title), behind))
        if item.topic != ANSWER or not tools.study.plan.polls:  # A verdict is for code to give.
            start[:0] = tools.shown(topic)
    if not (start and task):
        return Notes(item.title, [], 0, 0, [])
    subject = f"{item.topic}, try {tries + 1}"
    assignment = Assignment(
        item.title,
        subject,
        task,
        start,
        steps,
        *size,
        item.focus,
        needs_voices=item.topic == CHANGES,
    )
    return await investigate(model, tools, assignment, progress)


async def _plan(model: Model, tools: Tools, progress: Progress) -> Outline:
    """Every topic has its section. The analyst says what to look for, and may add its own."""
    topics, study, tier = tools.topics, tools.study, model.tier
    # A plan judges no draft, so where they cannot be read together it is made without them.
    releases, *apart = await readable(model, tools)
    system = system_prompt(study.plan.question, study.scene.brief, {} if apart else releases)
    shown = [one_line(evidence.text) for evidence in tools.shown(topics[ANSWER])]
    overview = bullets(await leading(model, shown, tier.least_room // 3))
    titles = [topic.title for topic in topics.values()]
    fields = {
        "weightiest": one_of(topics),
        "look_for": record(**dict.fromkeys(titles, string(_FOCUS_CHARACTERS))),
    }
    task = "Plan the report. Say which section matters most, and give each a short question."
    if tier.analyst_sections:
        fields["further_sections"] = array(string(_TITLE_CHARACTERS, 5), tier.analyst_sections)
        task += (
            " If the team's question needs further sections, give their titles, in sentence case."
        )

    def read(reply: Reply) -> Outline:
        items = [
            Item(name, t.title, one_line(reply["look_for"][t.title])) for name, t in topics.items()
        ]
        for title in map(one_line, reply.get("further_sections", ())):
            if words(title) and all(words(title) != words(item.title) for item in items):
                items.append(Item(f"own {len(items)}", title, "", own=True))
        return Outline(items, reply["weightiest"])

    prompt = Prompt("outline", "", system, f"What is known:\n{overview}\n\n{task}", 0.3)
    try:
        outline = await model.ask(Question(prompt, record(**fields), 100 + 60 * len(topics), read))
    except NoUsableReply as failure:
        progress.say(f"The report keeps its usual outline. {failure}")
        return Outline([Item(name, topic.title, "") for name, topic in topics.items()], None)
    checker, items = PointChecker(model, system, tools.brief.language), []
    known = Evidence("metric", "What is known", overview)
    for item in outline.items:
        proposal = Point(f"the report needs a section on this: {item.title}", known, [], True)
        if item.own and (await checker.check(proposal, [known], item.topic)).faults:
            progress.say("A section of the analyst's is left out: its title is not borne out.")
        else:
            items.append(item)
    return replace(outline, items=items)
