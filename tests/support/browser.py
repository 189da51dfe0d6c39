import re
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support.zep import KEY

expect.set_options(timeout=60_000)


@contextmanager
def browser_page(width, height):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "This test needs Chromium on PATH."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_context(viewport={"width": width, "height": height}).new_page()


@contextmanager
def signed_in(served, width=1280, key=KEY, expected=None):
    with browser_page(width, 800) as page:
        trouble = []
        page.on(
            "console",
            lambda said: said.type == "error" and trouble.append(f"{said.text} {said.location}"),
        )
        page.on("pageerror", lambda error: trouble.append(error))
        page.on(
            "dialog",
            lambda alert: (
                alert.accept() if alert.type == "beforeunload" else trouble.append(alert.message)
            ),
        )
        page.on(
            "request",
            lambda r: (
                r.url.removeprefix("blob:").startswith(f"{served.url}/") or trouble.append(r.url)
            ),
        )
        assert "default-src 'none'" in page.goto(served.url).headers["content-security-policy"]
        sign_in(page, key)
        expect(page.get_by_role("heading", name="Studies")).to_be_visible()
        try:
            yield page
        finally:
            met = [each for each in trouble if not (expected and re.search(expected, str(each)))]
            assert not met, met


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def settled(page):
    expect(page.locator("main h1")).to_be_visible()
    expect(page.locator(".waiting")).to_have_count(0)
    expect(page.get_by_role("alert")).to_have_count(0)


def sign_in(page, key=KEY):
    page.get_by_label("Your key").fill(key)
    page.keyboard.press("Enter")


def drop(page, zone, files):
    """`files` are contents by name."""
    page.get_by_role("group", name=zone, exact=True).locator("input[type=file]").set_input_files(
        [
            {
                "name": name,
                "mimeType": "",
                "buffer": data if isinstance(data, bytes) else data.encode(),
            }
            for name, data in files.items()
        ]
    )


def drop_next_reply(page, *methods):
    """The server does what is asked, and the page never hears of it."""
    dropped = []

    def relay(route):
        if dropped or route.request.method not in methods or route.request.url.endswith("/session"):
            return route.fallback()
        if (response := route.fetch()).status in (401, 403):
            return route.fulfill(response=response)
        dropped.append(route.request.url)
        return route.abort()

    page.route("**/api/v1/**", relay)
    return dropped
