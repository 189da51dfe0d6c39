"""Nothing typed is lost to a reload, a second tab, an expired session or a dropped reply."""

from collections.abc import Callable
from dataclasses import dataclass

import pytest
from playwright.sync_api import expect

from tests.support.browser import drop, drop_next_reply, press, settled, sign_in, signed_in
from tests.support.pretest import started_pretest

TYPED = "Walnut"
TROUBLE = "ERR_FAILED|40[19]"


@dataclass(frozen=True)
class Editor:
    study: str
    tab: str
    label: str
    saving: str
    stored: str
    """The route whose answer then has what was typed."""
    opening: str = ""
    rest: Callable = lambda page: None


def filling(label, text):
    return lambda page: page.get_by_role("dialog").get_by_label(label).fill(text)


EDITORS = {
    "segments": Editor(
        "review", "review", "Who they are", "Save and draw the public again", "segments"
    ),
    "ontology": Editor("review", "review", "Meaning", "Save and build the graph again", "ontology"),
    "agent": Editor("review", "review", "Goal", "Save", "agents/0", "Edit Harbor Transit"),
    "stakeholder": Editor(
        "review",
        "review",
        "Name",
        "Add them",
        "agents",
        "Add a stakeholder",
        filling("Who they are", "You sell tickets."),
    ),
    "event": Editor("review", "live", "What happens", "Inject it", "injections", "Inject an event"),
    "branch": Editor(
        "finished",
        "live",
        "Name of the branch",
        "Add the branch",
        "outline",
        "Branch from a round",
        filling("What happens", "The crews strike."),
    ),
    "version": Editor(
        "pretest", "drafts", "Text", "Test it", "pretest/drafts", "Edit kind and test again"
    ),
    "poll": Editor("pretest", "ask", "Poll question", "Run the poll", "questions/poll"),
    "interview": Editor("finished", "agents", "Your question", "Ask", "questions/interview"),
}


def at_rest(admin, kind):
    path = started_pretest(admin) if kind == "pretest" else admin.started(review=kind == "review")
    admin.until(path, "review" if kind == "review" else "finished")
    return path


@pytest.mark.parametrize("name", EDITORS)
def test_an_editor_outlasts_each_interruption_and_saves_once(served, admin, name):
    editor = EDITORS[name]
    path = at_rest(admin, editor.study)

    def opened(page):
        settled(page)
        if editor.opening:
            press(page, editor.opening)
        within = page.get_by_role("dialog") if editor.opening else page
        return within.get_by_role("textbox", name=editor.label).first

    with signed_in(served, expected=TROUBLE) as page:
        page.goto(f"{served.url}/#{path}/{editor.tab}")
        opened(page).fill(TYPED)
        editor.rest(page)
        page.reload()
        expect(field := opened(page)).to_have_value(TYPED)

        (other := page.context.new_page()).goto(page.url)
        opened(other).fill("Something else")
        other.close()
        expect(field).to_have_value(TYPED)

        page.route("**/events*", lambda route: route.abort())  # Or it may ask for the key first.
        page.context.clear_cookies()
        drop_next_reply(page, "POST", "PUT", "PATCH")
        press(page, editor.saving)
        page.unroute("**/events*")
        sign_in(page)
        expect(page.get_by_label("Your key")).to_have_count(0)
        if name in ("segments", "ontology"):  # The page is drawn again from what the server has.
            expect(page.get_by_text("This page fills in")).to_be_visible()
            expect(field).to_have_value(TYPED)
        else:
            expect(page.get_by_role("alert")).to_contain_text("does not answer")
            expect(field).to_have_value(TYPED)
            press(page, editor.saving)
            expect(page.get_by_role("alert")).to_have_count(0)
            expect(page.locator("dialog, [aria-busy]")).to_have_count(0)
    admin.until(path, "review" if editor.study == "review" else "finished")
    stored = admin(f"GET {path}/{editor.stored}")
    part = {"branch": "variants", "agent": "agent"}.get(name)
    assert str(stored[part] if part else stored).count(f"'{TYPED}'") == 1


@pytest.mark.parametrize(("place", "label"), [("compare", "Text"), ("new", "Made by")])
def test_a_draft_that_is_not_yet_valid_outlasts_each_interruption(served, admin, place, label):
    before = admin("GET /studies")["total"]
    with signed_in(served, expected=TROUBLE) as page:
        page.goto(f"{served.url}/#/{place}")
        field, saved = (
            page.get_by_label(label, exact=True).first,
            page.get_by_text("Saved", exact=True),
        )
        drop_next_reply(page, "POST")
        field.fill("One")
        expect(page.get_by_text("Not saved")).to_be_visible()
        page.reload()
        expect(saved).to_be_visible()
        expect(field).to_have_value("One")

        page.context.clear_cookies()
        field.fill("One two")
        sign_in(page)
        expect(saved).to_be_visible()

        (other := page.context.new_page()).goto(page.url)
        expect(theirs := other.get_by_label(label, exact=True).first).to_have_value("One two")
        page.route("**/draft", lambda route: route.abort())
        field.fill("Mine")
        theirs.fill("Theirs")
        expect(other.get_by_text("Saved", exact=True)).to_be_visible()
        page.unroute("**/draft")
        expect(page.get_by_role("alert")).to_contain_text("It now says:Theirs")
        press(page, "Keep mine")
        expect(theirs).to_have_value("Mine")
    assert admin("GET /studies")["total"] == before + 1


def test_saving_one_editor_or_changing_tab_keeps_what_is_typed_in_another(served, admin):
    path = at_rest(admin, "review")
    with signed_in(served) as page:
        page.goto(f"{served.url}/#{path}/review")
        (meaning := page.get_by_label("Meaning").first).fill(TYPED)
        press(page, "Live", "link")
        press(page, "Review", "link")
        page.get_by_label("Who they are").first.fill("You fish.")
        press(page, "Save and draw the public again")
        expect(page.get_by_text("This page fills in")).to_be_visible()
        expect(meaning).to_have_value(TYPED)
        press(page, "Run the study")
        expect(page.get_by_role("dialog")).to_contain_text("not saved")


def test_after_a_lost_reply_the_next_question_is_asked_too(served, admin, finished):
    with signed_in(served, expected=TROUBLE) as page:
        page.goto(f"{served.url}/#{finished}/agents/5")
        drop_next_reply(page, "POST")
        page.get_by_label("Your question").fill("First?")
        press(page, "Ask")
        expect(page.get_by_role("alert")).to_be_visible()
        page.get_by_label("Your question").fill("Second?")
        press(page, "Ask")
        expect(page.locator(".question")).to_contain_text(["First?", "Second?"])
        expect(page.locator(".said")).to_have_count(2)


def test_what_one_person_left_unsent_never_reaches_the_next(served, admin):
    ben = admin.colleague("Ben", "analyst")
    with signed_in(served, expected=TROUBLE) as page:
        press(page, "Compare drafts", "link")
        settled(page)
        page.context.clear_cookies()
        page.get_by_label("Text", exact=True).first.fill(TYPED)
        drop(page, "Private documents", {"a.md": "We court Wexcombe.", "b.md": "It is sold."})
        sign_in(page, ben.key)
        expect(page.get_by_text("Ben · analyst")).to_be_visible()
        page.reload()
        expect(page.get_by_label("Text", exact=True).first).to_have_value("")
    assert ben("GET /studies")["total"] == 0
