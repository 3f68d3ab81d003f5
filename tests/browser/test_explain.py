"""Clicking, dragging and the keyboard on the Explain page, and its link."""

from urllib.parse import parse_qsl, urlsplit

MARKUP = "<u>no</u> <img src=x> *b* $a$ &amp; 大阪 🙂 was"


def query(user):
    return dict(parse_qsl(urlsplit(user.page.url).query, keep_blank_values=True))


def group(user, name):
    return user.page.get_by_role("group", name=name, exact=True)


def click(user, name, text):
    group(user, name).get_by_role("button", name=text).first.click()
    return user.settle()


def question(user):
    return user.page.get_by_role("heading", name="Why “").inner_text()


def test_clicks_choose_the_prediction_and_a_link_brings_it_back(visitor, illustrate):
    user = visitor().open("explain")
    illustrate(user, "explain")
    for part in (user.figure("scores"), user.page.locator(".verdict")):
        box = part.bounding_box()
        assert box["y"] + box["height"] <= 900
    assert question(click(user, "What the model predicts", "John")) == "Why “John” rather than “Mary”?"
    assert question(click(user, "What to set against it", "them")) == "Why “John” rather than “them”?"
    assert question(click(user, "The text", "store")) == "Why “store”?" and query(user) == {"at": "31"}
    for key in ("ArrowRight", "ArrowRight", "Enter"):  # the focus has outlasted the redraw
        user.page.keyboard.press(key)
    assert question(user.settle()) == "Why “John”?"
    user.type("Rather than", "Mary").press("Heads", "radio")
    user.figure("components").locator(".scatterlayer .point").nth(4 * 12 + 11).hover(force=True)  # past no other head
    user.click_point("components", 4 * 12 + 11)
    assert query(user) == {"at": "38", "contrast": "Mary", "view": "heads", "layer": "4", "head": "11"}
    assert user.ticks("attention")[0] == "store"  # this head reads the token before the comma

    friend = visitor(width=400, scheme="dark").open("explain", **query(user))
    assert question(friend) == "Why “John” rather than “Mary”?" and friend.ticks("attention") == user.ticks("attention")
    friend.type("Text", MARKUP, "Control+Enter")
    assert query(friend) == {"view": "heads", "text": MARKUP}
    assert "".join(group(friend, "The text").locator(".piece").all_text_contents()[:-1]) == MARKUP.replace(" ", "")


def test_part_of_an_answer_is_selected_by_dragging_or_by_keys(visitor):
    user = visitor().open("explain", task="answer", length=10)
    assert question(user) == "Why “German”?"
    tokens = group(user, "The model's answer").get_by_role("button")
    tokens.nth(7).hover()
    user.page.mouse.down()
    tokens.nth(4).hover()
    user.page.mouse.up()
    assert question(user.settle()) == "Why “Anna lives in Rome”?" and query(user)["span"] == "4-8"
    for key in ("Home", "Shift+ArrowRight", "Enter"):
        user.page.keyboard.press(key)
    assert question(user.settle()) == "Why “German.”?" and query(user)["span"] == "0-2"
    assert group(user, "The model's answer").get_by_role("button", pressed=True).count() == 2
