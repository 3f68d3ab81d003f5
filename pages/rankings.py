"""Words and groups across the corpus, and the paper's claims."""

from heedful.core.figures import plots
from heedful.core.scan.rankings import SCORE_NAMES
from heedful.pages.views import groups, words
from heedful.pages.widgets import controls, scans, view
from heedful.pages.widgets.figure import show

rankings = scans.rankings()
scans.status(rankings)
bar = controls.row()
with bar:
    tab = view.tabs({"words": "Words", "groups": "Groups", "position": "Position", "claims": "The paper's claims"})

if tab == "words":
    words.draw(rankings, bar)
elif tab == "groups":
    groups.draw(rankings, bar)
elif tab == "claims":
    groups.draw_claims(rankings)
else:
    axes = "Position in the utterance", SCORE_NAMES["raw"]
    show(
        plots.curves(rankings.by_position(), "position", "raw", None, "Raw KL against position", *axes),
        "position",
        "The mean, with a band of one standard deviation; the last point pools all later positions. The "
        "KL z-score removes this trend.",
    )
