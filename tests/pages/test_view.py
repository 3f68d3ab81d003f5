"""What a link holds, and what outlives a change of text, page or file."""

import random
from urllib.parse import urlencode

import pytest
import reference
from apptest import control, figures, healthy, link, press, words
from streamlit.testing.v1 import AppTest

from heedful.pages.widgets import address

OWN = b"My own corpus has one rather long line\nAnd then it has a second long line\n"


def russian_lines(number):
    letters = random.Random(0)
    return "\n".join("".join(letters.choices("абвгдежзиклмнопрст  ", k=24)).strip() for _ in range(number))


def upload(app, key="corpus-file"):
    return healthy(app.file_uploader(key).set_value(("own.txt", OWN, "text/plain")).run())


def go(app, page):
    """As a click on the menu, which brings an empty address."""
    app.query_params.clear()
    return healthy(app.switch_page(f"pages/{page}.py").run())


def test_a_link_holds_no_text_that_its_page_does_not_show(visit):
    app = visit(text="A private sentence", bos="1")
    assert link(go(app, "corpus")) == {"model": "tiny"}
    assert link(go(app, "identifiability")) == {"model": "tiny", "bos": "1"}
    assert link(go(app, "explore")) == {"model": "tiny", "bos": "1", "text": "A private sentence"}


def test_a_link_holds_a_row_of_an_upload_only_where_that_is_the_text(visit):
    app = upload(visit())
    assert link(app)["text"] == "My own corpus has one rather long line"
    assert link(go(app, "corpus")) == {"model": "tiny", "uploaded-corpus-file": "1"}


@pytest.mark.parametrize(("page", "key"), [("corpus", "corpus-file"), ("reading", "stimuli-file")])
def test_a_reload_says_that_an_upload_is_gone(visit, page, key):
    before = upload(visit(page), key)
    assert not before.warning
    after = visit(page, **link(before))
    assert "is gone" in after.warning[0].value and "is gone" in healthy(after.run()).warning[0].value
    assert not press(after, "Go on without it").warning and link(after) == {"model": "tiny"}
    assert not upload(visit(page, **link(before)), key).warning
    assert not healthy(before.button(f"remove-{key}").click().run()).warning


def test_an_upload_replaces_an_utterance_but_never_typed_text(visit):
    app = upload(visit(text="What I typed"))
    assert control(app, "text").value == "What I typed"
    assert control(healthy(app.button("remove-corpus-file").click().run()), "text").value == "What I typed"
    app = press(upload(visit(utterance="S001")), "Next")
    assert control(app, "text").value == "And then it has a second long line"
    assert control(upload(visit(**link(app))), "text").value == "And then it has a second long line"
    assert control(healthy(app.button("remove-corpus-file").click().run()), "text").value in reference.LINES


@pytest.mark.parametrize(("n_lines", "is_lasting"), [(20, True), (200, True), (3000, False)])
def test_any_text_survives_a_reload_in_an_address_that_servers_accept(visit, n_lines, is_lasting):
    text = russian_lines(n_lines)
    query = link(visit(text=text, line="7"))
    assert len(urlencode(query)) < 8000 and address.is_lasting(query) == is_lasting
    again = visit(**query)
    assert control(again, "text").value == text and f"Line 8 of {n_lines}" in words(again) and not again.warning


@pytest.mark.parametrize("query", [{"held": "0" * 32}, {"packed": "eNqrVipJrShRslJQ"}, {"packed": "é"}])
def test_a_text_that_an_address_has_lost_is_announced(visit, query):
    assert "text of this view is gone" in visit(**query).warning[0].value


@pytest.mark.parametrize("typed", ["The cat sat ", "The cat sat\n", "\n The cat sat \r\n"])
def test_one_pasted_line_is_trimmed(visit, typed):
    drawn = [[figure.proto.spec for figure in figures(visit(text=text))] for text in (typed, "The cat sat")]
    assert drawn[0] == drawn[1]


def test_a_choice_equal_to_a_default_is_still_a_choice(visit):
    app = visit("heads", view="ablate", text="The cat sat", rank="1")
    healthy(control(app, "text").set_value(reference.text_of(50)).run())
    assert control(app, "rank").value and link(app)["rank"] == "1"


def test_identifiability_stays_on_the_text_that_is_being_edited(visit):
    app = visit("identifiability", text=reference.text_of(110))
    healthy(control(app, "text").set_value("The cat sat").run())
    assert control(app, "text").value == "The cat sat" and link(app)["source"] == "own"


def test_a_continuation_and_a_contrast_go_with_their_text(visit):
    app = visit("methods", continuation="Paris", contrast="London")
    assert {"continuation", "contrast"} <= set(link(app))
    healthy(control(app, "text").set_value("Put the kettle on").run())
    assert not {"continuation", "contrast"} & set(link(app)) and "Paris" not in words(app)


@pytest.mark.parametrize(("clean", "left"), [(True, {}), (False, {"bos": "1", "layer": "0"})])
def test_a_page_can_be_opened_with_only_the_given_values(monkeypatch, clean, left):
    def script(clean):
        import streamlit as st

        from heedful.pages.widgets import view, view_state

        view_state.begin("Explore")
        view.put(text="Old", model="tiny", bos=True, layer=0, span=(1, 2))
        view.go("Explore", clean=clean, utterance="S001", text=None, token=3)
        st.session_state["values"] = view.current()

    monkeypatch.setattr("streamlit.switch_page", lambda _: None)
    app = healthy(AppTest.from_function(script, args=[clean]).run())
    assert app.session_state["values"] == {"model": "tiny", "utterance": "S001", "token": "3"} | left
