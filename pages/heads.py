"""What heads do, how one is computed, and what breaks without it."""

from heedful.core.analysis import analyze
from heedful.pages.views import ablation, roles, walkthrough
from heedful.pages.widgets import controls, picker, resources, view

model = resources.model()
analysis, bar = analyze(picker.pick(), model, controls.bos(model)), controls.row()
with bar:
    tab = view.tabs({"map": "Roles", "steps": "Step by step", "ablate": "Ablate"})

if tab == "map":
    roles.draw(analysis, bar)
elif tab == "steps":
    walkthrough.draw(analysis, *roles.choose_head(analysis, bar), bar)
else:
    ablation.draw(analysis, bar)
with bar:
    controls.start_token(model)
