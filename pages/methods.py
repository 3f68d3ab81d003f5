"""Do the scores agree, and which is faithful?"""

import streamlit as st

from heedful.core.analysis import analyze
from heedful.pages.views import agreement, evaluation, removal
from heedful.pages.widgets import controls, picker, resources, view
from heedful.pages.widgets.text import note

VIEWS = {"scores": "All scores", "deletion": "Deletion curves", "remove": "Remove a word", "corpus": "Corpus sample"}

above, bar = st.container(), controls.row()
with bar:
    tab = view.tabs(VIEWS)

if tab == "corpus":
    evaluation.draw(bar)
else:
    with above:
        analysis = analyze(picker.pick(), resources.model())
    if tab == "scores":
        agreement.draw_scores(analysis, bar)
    elif tab == "deletion":
        agreement.draw_deletion(analysis, bar)
    else:
        removal.draw(analysis)
note("On this page the start token always comes first, so KL differs from Explore's unless it has one there too.")
