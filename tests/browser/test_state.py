"""Uploads, links, Back and the Corpus table, in a real browser."""

import io
import random

import pandas as pd
import reference
from playwright.sync_api import expect

DARK = "rgb(17, 21, 29)"


def open_corpus_menu(user):
    user.page.locator(".st-key-corpus-menu button").first.click()
    return user


def test_stop_straight_after_an_upload_then_a_reload(visitor):
    user = visitor().open("reading")
    file = {"name": "long.txt", "mimeType": "text/plain", "buffer": " ".join(reference.LINES * 20).encode()}
    user.page.locator(".st-key-stimuli-file input[type=file]").set_input_files(file)
    stop = user.page.locator(".st-key-working").get_by_role("button", name="Stop")
    stop.wait_for()
    user.page.get_by_role("button", name="Share").click()
    stop.click()
    user.page.get_by_text("Stopped before the end").wait_for()
    expect(user.settle().page.get_by_role("button", name="Remove long.txt")).to_be_visible()
    user.page.reload()
    user.page.get_by_text("“Your stimuli” is gone").wait_for()


def test_a_second_visitor_sees_the_bar_and_keeps_it_when_the_first_stops(visitor):
    first, second = visitor(), visitor()
    for user in (first, second):
        user.page.goto(f"{user.server.url}methods?view=corpus&sample=300")
        user.page.locator(".st-key-working").wait_for()
    for user in (first, second):
        user.page.locator(".st-key-working").get_by_role("button", name="Stop").click()
        user.page.get_by_text("Stopped before the end").wait_for()


def test_a_text_too_long_for_a_link_survives_a_reload_and_is_not_offered_as_one(visitor):
    letters = random.Random(0)
    text = "\n".join("".join(letters.choices("абвгдежзиклмнопрстуфхцчшщыэюя", k=50)) for _ in range(300))
    user = visitor().open().type("Text", text, "Control+Enter")
    assert user.page.reload().ok
    expect(user.page.get_by_label("Text", exact=True)).to_have_value(text, timeout=60_000)
    user.settle().press("Share").page.get_by_text("too long for a link").wait_for()
    assert not user.page.get_by_label("Link to this view").count()


def test_a_clicked_row_is_opened_and_back_keeps_it_and_the_typed_text(visitor):
    user = visitor().open(text="A private sentence").press("Corpus", "link").type("Search", "the")
    row = user.page.locator("td.text").nth(4)
    text = row.inner_text()
    row.click()
    link = user.settle().share()
    assert "private" not in link and link == user.page.url
    user.page.keyboard.press("Escape")
    assert user.settle().press("Open in Explore").page.get_by_label("Text", exact=True).input_value() == text
    user.page.go_back()
    expect(user.settle().page.locator("tr[aria-current] td.text")).to_have_text(text)
    expect(user.page.locator("tr[aria-current]")).to_have_css("background-color", "rgba(42, 127, 192, 0.14)")
    assert user.press("Explore", "link").page.get_by_label("Text", exact=True).input_value() == "A private sentence"
    user.page.goto(link)
    user.page.locator("tr[aria-current]").get_by_role("button", name="Explore").click()
    expect(user.page.get_by_label("Text", exact=True)).to_have_value(text, timeout=60_000)


def test_a_conversation_scrolls_to_its_line_and_the_csv_records_the_search(visitor):
    rows = "".join(f"This is line {number} of a long talk,talk,{'AB'[number % 2]}\n" for number in range(60))
    user = open_corpus_menu(visitor().open("corpus", search="long", sort="longest"))
    user.upload("corpus-file", "talk.csv", f"text,conversation_id,side\n{rows}".encode()).page.keyboard.press("Escape")
    user.press("That is right").choose("Side", "B").page.keyboard.press("Escape")
    user.settle().page.locator("td.text").nth(12).click()
    expect(user.settle().page.locator(".turn.chosen")).to_contain_text("line 25 of")
    expect(user.page.locator(".turn.chosen")).to_be_in_viewport(ratio=0.9)
    table = pd.read_csv(io.BytesIO(user.download("CSV")))
    assert len(table) == 30
    assert {"corpus=talk.csv", "search=long", "filters=side: B", "sorted_by=longest"} < set(
        table["settings"][0].split("; ")
    )


def test_back_gets_past_an_upload(visitor):
    user = visitor().open("corpus", search="the").press("Reading", "link").press("Corpus", "link")
    open_corpus_menu(user).upload("corpus-file", "own.txt", b"This is the one line of my corpus")
    for _ in range(3):
        user.page.go_back()
        user.settle()
    assert "/corpus?" in user.page.url
    user.page.go_forward()
    assert "/reading" in user.settle().page.url


def test_the_theme_holds_on_another_pages_link(visitor):
    user = visitor().open("corpus")
    user.page.get_by_test_id("stMainMenu").click()
    user.press("Dark", "menuitemradio")
    for page in ("", "reading"):
        expect(user.open(page).page.get_by_test_id("stApp")).to_have_css("background-color", DARK)
