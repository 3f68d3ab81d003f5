"""Search, filter and page through the corpus."""

import math

import streamlit as st

from heedful.data.search import search
from heedful.pages.views import conversation
from heedful.pages.widgets import controls, resources, view
from heedful.pages.widgets.figure import table_downloads
from heedful.pages.widgets.text import literal, note
from heedful.pages.widgets.utterances import listing
from heedful.pages.widgets.working import remember

PAGE_SIZE, MOST_OPTIONS, SHOWN_FILTERS = 15, 1000, 2

corpus, utterances = resources.corpus(), resources.require_utterances()
values: dict[str, list[str]] = {}
ranges: dict[str, tuple[float, float]] = {}


def draw_filter(column: str) -> None:
    label, key, options = literal(column.capitalize()), f"only_{column}", corpus.values(column)
    if len(options) > 12 and all(option.isdecimal() and len(option) < 10 for option in options):
        bounds = min(map(int, options)), max(map(int, options))
        if (chosen := view.span(label, key, *bounds)) != bounds:
            ranges[column] = chosen
    elif len(options) > MOST_OPTIONS:  # too many to send to the browser
        if typed := view.text(label, key, placeholder="Exact name").strip().lower():
            values[column] = [option for option in options if option.lower() == typed] or [typed]
    elif options:
        values[column] = view.several(label, key, options, placeholder="All")


with controls.row():
    query = view.text("Search", "search", placeholder="A word or phrase", type="search")
    for column in corpus.filters[:SHOWN_FILTERS]:
        draw_filter(column)
    orders = {"number": "File order", "score": "Highest score", "longest": "Longest", "shortest": "Shortest"}
    order = view.choice("Sort", "sort", orders, width=150)
    with st.popover("More filters", icon=":material/filter_list:").container(width=340):
        ranges["n_tokens"] = view.span(
            "Tokens", "tokens", int(utterances["n_tokens"].min()), int(utterances["n_tokens"].max())
        )
        for column in corpus.filters[SHOWN_FILTERS:30]:
            draw_filter(column)

columns = {
    "number": st.column_config.NumberColumn("#", width=60),
    "text": st.column_config.TextColumn("Utterance", width="large"),
}
if order == "score":
    from heedful.pages.widgets import scans

    rankings = scans.rankings()
    utterances = remember(
        "scored",
        (resources.utterances_key(), rankings),
        lambda: utterances.assign(score=utterances["text"].map(rankings.utterance_scores())),
    )
    utterances.attrs = rankings.settings
    columns["score"] = st.column_config.NumberColumn("Score", format="%.2f", width=65)
    note(
        f"The score is the mean position-corrected KL of the words. {utterances['score'].count():,} "
        "utterances have one; Rankings scans the rest."
    )
columns |= {"n_tokens": st.column_config.NumberColumn("Tokens", width=60)}
columns |= {
    name: st.column_config.TextColumn(name.capitalize())
    for name in corpus.filters
    if name == "character" or name in corpus.filters[:1]
}

found = search(utterances, query, values, ranges)
if order != "number":
    found = found.sort_values("score" if order == "score" else "n_tokens", ascending=order == "shortest", kind="stable")
if found.empty:
    st.info("No utterance matches. Shorten the search or clear a filter.")
else:
    asked = repr([query, values, ranges, order])
    if st.session_state.setdefault("corpus search", asked) != asked:
        st.session_state["corpus search"] = asked
        view.put(page=None)
    left, right = st.columns([5, 2], gap="medium")
    table = left.container()
    with left, controls.row():
        n_pages = math.ceil(len(found) / PAGE_SIZE)
        page = view.number(f"Page, of {n_pages:,}", "page", 1, n_pages, 1, width=170)
        note(f"{len(found):,} of {len(utterances):,} utterances in {corpus.name}.")
        table_downloads(found, "utterances", "corpus")
    rows = found.iloc[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    rows = rows.assign(number=rows.index)
    with table:
        key = f"utterances-{hash((asked, page))}"
        state = listing(rows, columns, key, on_select="rerun", selection_mode="single-row-required", height="content")
    with right:
        conversation.draw(corpus, rows, (state["selection"]["rows"] or [0])[0], key)
