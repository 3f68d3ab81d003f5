import io
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import reference
from PIL import Image
from pypdf import PdfReader

from heedful.core import analyze
from heedful.core.figures import export, kinds, maps, plots
from heedful.errors import InputError

MARKUP = "<u>no</u> <b>x</b> $a$ *b* :red[c] [d](e) &amp; %{x}"


def test_repeated_words_keep_their_own_rows_and_bars():
    analysis = analyze("the cat saw the cat")
    heatmap, bars = analysis.figure("attention").plotly(), analysis.figure("importance", ranked=False).plotly()
    assert [heatmap.layout.xaxis.labelalias[x] for x in heatmap.data[0].x] == ["the", "cat", "saw", "the", "cat"]
    assert len(set(heatmap.data[0].y)) == len(set(bars.data[0].x)) == 5


def test_a_repeated_word_is_ranked_with_its_position():
    shown = analyze("so the cat saw the cat").figure().plotly().layout.yaxis.labelalias.values()
    assert set(shown) == {"so", "the (1)", "cat (2)", "saw", "the (4)", "cat (5)"}


def test_a_map_in_a_pdf_has_exact_cells_and_may_leave_out_its_heading():
    chart = analyze(reference.SENTENCE).figure("attention")
    (page,) = PdfReader(io.BytesIO(export.render(chart, "pdf", "column", heading=False))).pages
    assert [image.image.size for image in page.images] == [(12, 12)]
    assert "hungry" in page.extract_text() and "gpt2" not in page.extract_text()


def test_ranked_bars_are_in_rank_order():
    figure = analyze(reference.SENTENCE).figure().plotly()
    assert [figure.layout.yaxis.labelalias[y] for y in figure.data[0].y[:3]] == ["dog", "hungry", "is"]


@pytest.mark.parametrize("kind", kinds.KINDS)
def test_a_figure_of_any_length_stays_under_a_megabyte(kind):
    for length in (1, 320, 1024):
        assert len(analyze(reference.text_of(length)).figure(kind).plotly().to_json()) < 1_000_000


def test_a_step_without_an_interval_does_not_hide_the_others():
    table = pd.DataFrame({"step": [0, 1, 2], "mean": 1.0, "low": [0.0, 0.5, np.nan], "high": [2.0, 1.5, np.nan]})
    band, line = plots.curves(table, "step", "mean", None, "", "", "").traces
    assert (band["x"], band["y"], line["x"]) == ([0, 1, 1, 0], [0, 0.5, 1.5, 2], [0, 1, 2])


def test_pooling_keeps_one_strong_link():
    values = np.zeros((5, 5))
    values[4, 0], values[1, 1] = 0.9, -0.4
    assert maps.pooled(values, 2).tolist() == [[-0.4, 0, 0], [0, 0, 0], [0.9, 0, 0]]


def test_the_grid_puts_each_head_in_its_place():
    table = analyze(reference.SENTENCE).figure("heads").table.query("layer == 4 and head == 11")
    expected = reference.attentions(reference.encode(reference.SENTENCE))[4, 11]
    np.testing.assert_allclose(table["weight"], expected[table["query"], table["key"]], atol=1e-5)


def test_markup_is_exported_as_typed():
    chart = maps.attention_map(analyze("a b").attention().set_axis(["<b>x</b>", "$a$ &amp;"]), MARKUP)
    shown = [
        "".join(node.itertext()) for node in ElementTree.fromstring(export.render(chart, "svg")).findall(".//{*}text")
    ]
    assert {MARKUP, "<b>x</b>", "$a$ &amp;"} <= set(shown)


def test_png_and_pdf_have_print_sizes_and_the_settings():
    chart = analyze(reference.SENTENCE).figure()
    assert Image.open(io.BytesIO(export.render(chart, "png"))).width >= 7 * 300
    (page,) = PdfReader(io.BytesIO(export.render(chart, "pdf", "column"))).pages
    assert page.mediabox.width / 72 == pytest.approx(3.3, abs=0.05)
    assert "hungry" in page.extract_text() and "gpt2" in page.extract_text()


def test_without_chrome_html_works_and_pdf_says_what_to_do(monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", "no-such-browser")
    chart = analyze(reference.SENTENCE).figure()
    page = export.render(chart, "html").decode()
    assert "hungry" in page and not re.search(r"<script[^>]* src=", page[:2000])
    with pytest.raises(InputError, match="needs Chrome"):
        export.render(chart, "pdf")


def test_a_figure_shows_in_a_notebook(monkeypatch):
    shown = []
    monkeypatch.setattr("plotly.io.show", lambda figure, *_, **__: shown.append(figure))
    analyze(reference.SENTENCE).figure("arcs")._ipython_display_()
    assert "layer 11" in shown[0].layout.title.text


@pytest.mark.parametrize(("kind", "axis"), [("attention", "y"), ("arcs", "x")])
@pytest.mark.parametrize(("length", "size"), [(27, "page"), (40, "column")])
def test_every_token_of_a_middling_text_is_named(tiny, kind, axis, length, size):
    analysis = analyze(reference.text_of(length), tiny)
    image = ElementTree.fromstring(export.render(analysis.figure(kind), "svg", size))
    ticks = ["".join(node.itertext()) for node in image.findall(f".//{{*}}g[@class='{axis}tick']")]
    assert sorted(ticks) == sorted(f"{position}: {label}" for position, label in enumerate(analysis.labels()))
