"""The pages, in real Chromium."""

import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.support.browser import drop, press, settled, sign_in, signed_in
from tests.support.command import EXAMPLE
from tests.support.documents import word
from tests.support.games import finished_commons
from tests.support.pretest import started_pretest
from tests.support.recovery import holding
from tests.support.scripts import SCRIPT, turn
from tests.support.web import STUDY

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>"
TABS = ("review", "live", "results", "agents", "ask")


def test_a_study_goes_from_upload_to_deletion_and_markup_stays_text(served, model, monkeypatch):
    def marked_up(call):
        random = call.random
        words = ("".join(random.sample("abcdefghij", 3)) for _ in range(12))
        return turn(call, f"Think of {' '.join(words)} {MARKUP}.")

    monkeypatch.setattr(model, "script", SCRIPT | {"turn": marked_up})
    memo = word(f"Elena Marsh told Harbor Transit {MARKUP} of the debt.")
    with signed_in(served) as page:
        press(page, "New study", "link")
        drop(page, "Public background", {"fares.md": EXAMPLE.read_bytes()})
        drop(page, "Private documents", {"<b>memo.docx": memo})
        page.get_by_label("Known to").fill("Harbor Transit")
        page.get_by_label("Your question").fill(f"Is {MARKUP} fair?")
        press(page, "Add a variant")
        second = page.get_by_role("group", name="Variant 2")
        second.get_by_label("Name").fill("2027")
        second.get_by_label("Statement").fill("We are sorry.")
        second.get_by_label("Made by").fill("Harbor Transit")
        expect(page.get_by_text("Saved", exact=True)).to_be_visible()
        page.reload()
        expect(second.get_by_label("Name")).to_have_value("2027")
        expect(page.get_by_text(re.compile("tokens, in .* calls"))).to_be_visible()
        press(page, "Review first")

        press(page.get_by_role("group", name="Knowledge graph"), "Elena Marsh")
        expect(page.locator(".facts")).to_contain_text(MARKUP)
        press(page, "<b>memo.docx")
        expect(page.get_by_role("dialog")).to_contain_text(
            f"{MARKUP} of the debt.<b>memo.docx Private"
        )
        page.keyboard.press("Escape")
        page.get_by_role("button", name=re.compile("^Edit ")).first.click()
        page.get_by_role("dialog").get_by_label("Who they are").fill(f"You like {MARKUP}.")
        press(page, "Save")
        expect(page.get_by_role("dialog")).to_have_count(0)

        with holding(model, 45) as (reached, release):
            page.get_by_role("button", name="Run the study").dblclick()
            assert reached()
            expect(page.locator(".post").first).to_contain_text(MARKUP)
            page.reload()
            expect(page.locator(".tile").first).to_contain_text("Debate")
            expect(page.get_by_role("img", name="Public support by round")).to_be_visible()
            press(page, "Inject an event")
            page.get_by_label("What happens").fill("A boat has sunk.")
            page.get_by_label("In round").fill("4")
            press(page, "Inject it")
            expect(page.locator("#toasts")).to_contain_text("The news is journalled for round 4")
            press(page, "Pause")
            release()
        press(page, "Resume")
        expect(page.locator(".post.yours")).to_contain_text("A boat has sunk.")
        press(page, "See the results", "link")

        quote = page.locator(".quote", has_text=MARKUP).first
        quote.get_by_role("button").click()
        expect(page.locator(".cited p")).to_have_text(quote.locator("blockquote").inner_text())
        page.keyboard.press("Escape")
        links = page.get_by_role("group", name="The network of responses").locator(".edge")
        expect(links).not_to_have_count(0)
        page.get_by_label("Up to round").press("Home")
        expect(links).to_have_count(0)

        press(page, "Agents", "link")
        expect(page.locator("dd").first).to_have_text(f"You like {MARKUP}.")
        page.get_by_label("Your question").fill("Why?")
        page.keyboard.press("Enter")
        expect(page.locator(".said")).to_contain_text("(simulated)")
        said = page.locator(".said").text_content()
        page.reload()
        expect(page.locator(".said")).to_have_text(said)

        press(page, "Ask", "link")
        page.get_by_label("Poll question").fill("Would you sign?")
        press(page, "Run the poll")
        page.get_by_label("Your question").fill("What of the cost?")
        press(page, "Ask")
        expect(page.locator(".shares")).to_contain_text("Yes50%")
        expect(page.locator(".reading")).to_contain_text("They keep coming back to the cost.")
        assert page.title().startswith(f"Is {MARKUP} fair?")

        press(page, "Delete")
        press(page, "Delete for good")
        expect(page.get_by_text("No studies yet")).to_be_visible()
        press(page, "Open the example")
        expect(page.get_by_label("Statement", exact=True).last).to_have_value(re.compile("sorry"))
        expect(page.get_by_text(re.compile("tokens, in .* calls"))).to_be_visible()


@pytest.mark.parametrize("role", ["viewer", "admin"])
def test_every_page_fits_a_phone_and_a_viewer_is_offered_nothing_to_change(
    served, admin, finished, role
):
    key = admin.colleague(f"phone-{role}", role).key
    admin(f"PUT {finished}/shares", {"names": [f"phone-{role}"]})
    with signed_in(served, 400, key) as page:
        for place in [
            "/system",
            *(f"{finished}/{tab}" for tab in TABS),
            "/",
            *["/new", "/compare"] * (role == "admin"),
        ]:
            page.goto("about:blank")
            page.goto(f"{served.url}/#{place}")
            settled(page)
            assert page.evaluate("document.documentElement.scrollWidth") <= 400, place
            changes = page.get_by_role(
                "button", name=re.compile("Delete|Duplicate|Run|Ask|Add|Branch")
            )
            assert (changes.count() > 0) == (role == "admin"), place


def test_sharing_leaves_out_private_documents_and_a_key_can_be_replaced(served, admin):
    admin.colleague("reader", "viewer")
    admin(f"PUT {(path := admin.draft())}/upload", content="We court Wexcombe.", name="memo.md")
    memo = {"path": "memo.md", "private": ["Harbor Transit"]}
    admin(f"PUT {path}/draft", STUDY | {"documents": [*STUDY["documents"], memo]})
    with signed_in(served) as page:
        page.goto(f"{served.url}/#{path}")
        press(page, "Share")
        page.get_by_role("combobox", name="Reader").select_option(index=1)
        press(page, "Save")
        expect(page.get_by_text("Sharing is saved.")).to_be_visible()
        page.goto(f"{served.url}/#/system")
        press(page, "Replace the key of reader")
        press(page, "Replace it")
        key = page.get_by_role("textbox", name="The key of reader").input_value()
    with signed_in(served, key=key) as page:
        page.goto(f"{served.url}/#{path}")
        expect(page.get_by_text("This study holds something private")).to_be_visible()
        admin(f"POST {path}/start")
        expect(page.get_by_role("navigation", name="This study")).to_be_visible()
        expect(page.get_by_text("Its private documents, and all that rests on")).to_be_visible()
        for tab in TABS:
            page.goto(f"{served.url}/#{path}/{tab}")
            settled(page)
            assert "memo.md" not in page.content()
    with signed_in(served) as page:
        page.goto(f"{served.url}/#{path}")
        press(page, "Download")
        with page.expect_download() as download:
            press(page, "A copy to send on")
        with zipfile.ZipFile(download.value.path()) as packed:
            assert b"Wexcombe" not in packed.read("study.db")


def test_a_pretest_shows_its_verdict_and_its_readers_can_be_polled(served, admin):
    admin.until(path := started_pretest(admin), "finished")
    with signed_in(served, expected="409") as page:  # It has no advice yet.
        for tab in ("drafts", "live", "results", "ask"):
            page.goto("about:blank")
            page.goto(f"{served.url}/#{path}/{tab}")
            settled(page)
        page.get_by_label("Poll question").fill("Would you sign?")
        press(page, "Run the poll")
        expect(page.locator(".shares")).to_contain_text("Yes50%")
        press(page, "Report", "link")
        expect(page.get_by_role("heading", name=re.compile("no clear difference"))).to_be_visible()


def test_an_admin_runs_the_smoke_test_and_adds_a_key_that_works(served):
    with signed_in(served) as page:
        press(page, "System", "link")
        press(page, "Run the checks")
        press(page, "Add a key")
        page.get_by_role("dialog").get_by_label("Name").fill("José Jones")
        press(page, "Make the key")
        key = page.get_by_role("textbox", name="The key of josé jones").input_value()
        press(page, "Done")
        expect(page.get_by_role("row", name=re.compile("^Turn OK"))).to_be_visible()
        press(page, "Sign out")
        page.get_by_label("Your key").fill(key)
        press(page, "Sign in")
        expect(page.get_by_text("José Jones · analyst")).to_be_visible()
        expect(page.get_by_text("Audit log")).to_have_count(0)


def test_an_interview_stays_with_its_run_over_a_reload(served, admin, finished):
    with signed_in(served) as page:
        page.goto(f"{served.url}/#{finished}/agents/3")
        for label, option in (("Variant", "apology"), ("Replicate", "2")):
            replaced = page.get_by_label("Your question").element_handle()
            page.get_by_label(label).select_option(option)
            replaced.wait_for_element_state("hidden")
        settled(page)
        page.get_by_label("Your question").fill("Was it enough?")
        press(page, "Ask")
        expect(page.locator(".said")).to_be_visible()
        page.reload()
        expect(page.get_by_label("Variant")).to_have_value("apology")
        expect(page.locator(".question")).to_contain_text("apology · replicate 2 · as of round 4")
        page.get_by_label("Variant").select_option("silence")
        expect(page.locator(".question")).to_have_count(0)


def test_a_study_that_fails_the_gate_leads_back_to_its_draft(served, admin):
    path = admin.draft("the tide came in and then it went out again.", variants={"only": {}})
    admin(f"POST {path}/start")
    with signed_in(served) as page:
        page.goto(f"{served.url}/#{path}")
        expect(page.get_by_role("alert")).to_contain_text("The graph is empty")
        expect(page.get_by_role("alert")).not_to_contain_text(re.compile("greenroom |--|`"))
        press(page, "Back to the draft")
        expect(page.get_by_role("button", name="Read fares.md")).to_be_visible()


def test_a_second_tab_follows_who_is_signed_in(served, admin):
    key = admin.colleague("Mary Jones", "viewer").key
    with signed_in(served, expected="401") as page:  # It may poll while nobody is signed in.
        (other := page.context.new_page()).goto(served.url)
        press(other, "Sign out")
        sign_in(other, key)
        expect(page.get_by_text("Mary Jones · viewer")).to_be_visible()


def test_a_backtest_from_an_upload_gives_the_model_its_record(served):
    rows = (
        f"{study},It is right.,{arm},{arm} says so.,100,{real},1"
        for study in "abc"
        for arm, real in (("Gatewise", 70), ("Gatefool", 30))
    )
    table = "\n".join(["experiment,proposition,arm,text,n,mean_support,se", *rows])
    with signed_in(served) as page:
        press(page, "System", "link")
        expect(record := page.locator("dd").last).to_contain_text("has no record")
        page.get_by_label("Experiments or a survey").set_input_files(
            {"name": "tests.csv", "mimeType": "", "buffer": table.encode()}
        )
        press(page, "Run the backtest")
        expect(record).to_contain_text("3 of 3")
    assert not list(served.command.folder.rglob("backtest.csv"))


def test_a_game_shows_its_events_its_map_and_its_newcomers(served, admin):
    study = finished_commons(admin)
    with signed_in(served) as page:
        page.goto(f"{served.url}/#{study}/live")
        expect(page.locator(".facts")).to_contain_text("Day 4 ended")
        press(page, "Results", "link")
        expect(page.get_by_role("img", name="The map").first).to_be_visible()
        press(page, "Agents", "link")
        page.locator(".roster li button").last.click()
        expect(page.get_by_text("You came here later than the others")).to_be_visible()
