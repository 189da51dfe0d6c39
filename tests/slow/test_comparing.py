"""Comparing drafts in real Chromium, from the first page to the debate."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import advice
from tests.support.browser import drop, drop_next_reply, press, settled, signed_in
from tests.support.documents import members
from tests.support.scripts import SCRIPT

SURVEY = "town,view\n" + "Gull,oppose\nAlder,support\n" * 4


@pytest.fixture(autouse=True)
def advising(model, monkeypatch):
    def rewrite(call):
        return (advice.SCRIPT if advice.HARM in call.prompt else SCRIPT)["rewrite"](call)

    monkeypatch.setattr(model, "script", SCRIPT | advice.SCRIPT | {"rewrite": rewrite})


def path_of(page):
    return re.search("/studies/[^/?]+", page.url)[0]


def roles(admin, path):
    return {each["name"]: each["role"] for each in admin(f"GET {path}/draft")["uploads"]}


def test_drafts_are_compared_marked_up_rewritten_and_carried_into_the_debate(served, admin):
    with signed_in(served, expected="409") as page:
        press(page, "Compare drafts", "link")
        drop(page, "Drafts", {"a.md": advice.FILES["a.md"]})
        expect(page.get_by_label("Name").first).to_have_value("a")
        page.get_by_role("group", name="Draft 2").get_by_label("Text").fill(advice.FILES["b.md"])
        drop(page, "Public background", {"facts.md": advice.FILES["facts.md"]})
        drop(page, "Private documents", {"nightjar.md": advice.FILES["nightjar.md"]})
        drop(page, "Your own audience", {"riders.csv": SURVEY})
        expect(page.locator(".documents li")).to_have_count(3)
        page.get_by_role("button", name="Get the verdict").press("Enter")
        winner = page.get_by_role("region", name="a", exact=True)
        expect(winner).to_contain_text("Winner")
        people = admin(f"GET {(path := path_of(page))}/pretest")["people"]

        press(page, "Mark up the drafts")
        harm = winner.get_by_role("button", name=re.compile(f"{advice.HARM} 100% angered"))
        harm.press("Enter")
        expect(page.get_by_role("dialog")).to_contain_text("That is an insult.")
        page.keyboard.press("Escape")
        expect(page.get_by_role("row", name=f"a {advice.CLAIM}")).to_contain_text(advice.SECRET)
        expect(page.get_by_role("heading", name="Press questions on a")).to_be_visible()
        with page.expect_download() as download:
            press(page, "Briefing for Word")
        briefing = members(Path(download.value.path()).read_bytes())["word/document.xml"].decode()
        assert "We are sorry." in briefing
        assert not [mark for mark in advice.MARKS if mark in briefing]

        press(page, "Accept and test again")
        press(page, "Test it")
        again = page.get_by_role("region", name="a, version 2")
        expect(again).to_contain_text("Winner")
        expect(again).to_contain_text("We are sorry.")
        expect(winner).to_contain_text(advice.HARM)
        admin.until(path, "finished")
        assert admin(f"GET {path}/pretest")["people"] == people
        page.set_viewport_size({"width": 400, "height": 800})
        settled(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= 400

        press(page, "Carry on into the debate")
        expect(page.get_by_label("Statement", exact=True)).to_have_count(3)
        expect(page.get_by_label("Whether nightjar.md is public")).to_have_value("private")
        press(page, "Review first")
        expect(page.get_by_role("heading", name="What the polls ask")).to_be_visible()


def test_a_private_memo_stays_private_whatever_befalls_its_page(served, admin):
    path = admin.draft()
    with signed_in(served, expected="ERR_FAILED") as page:
        page.goto(f"{served.url}/#{path}")
        (stale := page.context.new_page()).goto(page.url)
        settled(stale)
        page.get_by_role("group", name="Variant 1").get_by_label("Name").fill("")
        drop_next_reply(page, "PUT")
        drop(page, "Private documents", {"memo.md": advice.SECRET})
        expect(page.get_by_role("alert")).to_contain_text("does not answer")
        page.reload()
        expect(page.get_by_role("group", name="Variant 1").get_by_label("Name")).to_have_value("")
        page.route("**/upload?*", lambda route: route.abort(), times=1)
        press(page, "Remove memo.md")
        expect(page.locator("#toasts")).to_contain_text("does not answer")
        stale.get_by_label("Your question").fill("And now?")
        drop(stale, "Public background", {"memo.md": "The boats are old."})
        expect(page.get_by_label("Whether memo (2).md is public")).to_have_value("public")
        expect(page.get_by_label("Your question")).to_have_value("And now?")
    assert roles(admin, path) == {
        "fares.md": "public",
        "memo.md": "private",
        "memo (2).md": "public",
    }


def test_a_document_with_no_role_stops_the_start_until_it_is_given_one(served, admin):
    admin(f"PUT {(path := admin.draft())}/upload", content=b"The boats are old.", name="stray.txt")
    with signed_in(served) as page:
        page.goto(f"{served.url}/#{path}")
        press(page, "Run the study")
        expect(page.locator("#toasts")).to_contain_text("Say whether it is public or private")
        assert roles(admin, path)["stray.txt"] is None
        page.get_by_label("Whether stray.txt is public").select_option("private")
        expect(page.get_by_text(re.compile("tokens, in .* calls"))).to_be_visible()
    assert admin(f"GET {path}/draft")["study"]["documents"][1]["private"] == ["Harbor Transit"]
