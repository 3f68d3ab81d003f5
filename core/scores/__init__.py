"""The table of scores. A row here puts a score in the dashboard, the command line and the evaluation."""

import pkgutil
from dataclasses import dataclass
from typing import TYPE_CHECKING

from heedful.core.scores.options import Options
from heedful.errors import InputError

if TYPE_CHECKING:
    import numpy as np

    from heedful.core.model.trace import Trace
    from heedful.core.scores.target import Target

KL_OPTIONS = ("layers", "head", "per_head", "divergence", "received", "drop_first")
TARGET_OPTIONS = ("position", "continuation", "contrast")


@dataclass(frozen=True)
class Score:
    """`function` is named, not imported, so that listing scores does not load torch.

    It takes `(trace, options)`, or `(trace, target)` if the score explains a prediction, and returns a
    value for each token of the trace.
    """

    function: str
    title: str
    meaning: str
    options: tuple[str, ...] = ()
    adds: bool = False  # a word's score is the sum of its tokens', not the mean
    unit: str = ""

    def with_unit(self, name: str) -> str:
        return f"{name} ({self.unit})" if self.unit else name

    @property
    def has_target(self) -> bool:
        return self.options == TARGET_OPTIONS

    def of(self, trace: "Trace", argument: "Options | Target") -> "np.ndarray":
        compute = pkgutil.resolve_name(f"{__name__}.{self.function}")
        return trace.results.get((self, argument), lambda: compute(trace, argument).cpu().numpy()).astype(float)


SCORES = {
    "kl": Score(
        "divergence:kl",
        "KL",
        "How far a token's attention moves between two layers, in nats. Later tokens tend to score higher.",
        KL_OPTIONS,
        unit="nats",
    ),
    "kl-adjusted": Score(
        "divergence:kl_adjusted",
        "Position-adjusted KL",
        "KL over the log of the number of tokens in view, which removes the advantage of coming late.",
        KL_OPTIONS,
    ),
    "surprisal": Score(
        "prediction:surprisal",
        "Surprisal",
        "How unexpected a token is after those before it, in bits.",
        adds=True,
        unit="bits",
    ),
    "entropy": Score(
        "attention:entropy",
        "Attention entropy",
        "How widely a token spreads its attention, in nats.",
        ("layer", "head"),
        unit="nats",
    ),
    "received": Score(
        "attention:received",
        "Attention received",
        "The attention that later tokens give a token; 1 is what evenly spread attention would give.",
        ("layer", "head"),
    ),
    "attention": Score(
        "attention:mean_attention",
        "Mean attention",
        "The attention that the predicting position gives a token, averaged over all layers and heads.",
        TARGET_OPTIONS,
    ),
    "norm": Score(
        "attention:norm_attention",
        "Norm-weighted attention",
        "Mean attention, with each weight scaled by the size of the vector that it carries.",
        TARGET_OPTIONS,
    ),
    "rollout": Score(
        "attention:rollout",
        "Attention rollout",
        "The predicting position's attention, followed back through every layer to the input.",
        TARGET_OPTIONS,
    ),
    "gradient": Score(
        "gradients:gradient",
        "Gradient",
        "How sharply the prediction's log-probability responds to a small change in a token.",
        TARGET_OPTIONS,
        adds=True,
    ),
    "attention-gradient": Score(
        "gradients:attention_gradient",
        "Attention gradient",
        "How sharply the focus of one layer's attention responds to a small change in a token.",
        ("layer",),
        adds=True,
    ),
    "integrated-gradients": Score(
        "gradients:integrated_gradients",
        "Integrated gradients",
        "A token's share of the prediction's log-probability, against blank tokens. Below zero speaks against it.",
        TARGET_OPTIONS,
        adds=True,
    ),
    "reliance": Score(
        "reliance:reliance",
        "Reliance",
        "A quick estimate of occlusion's ranking, from attention and gradients. The last token always comes first.",
        TARGET_OPTIONS,
        adds=True,
    ),
    "occlusion": Score(
        "prediction:occlusion",
        "Occlusion",
        "How far the next-token distribution moves when a token is deleted, in nats.",
        TARGET_OPTIONS,
        adds=True,
        unit="nats",
    ),
}


def find_score(method: str) -> Score:
    if method not in SCORES:
        raise InputError(f"Unknown method {method!r}. Choose from {', '.join(SCORES)}.")
    return SCORES[method]
