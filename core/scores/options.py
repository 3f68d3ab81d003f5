"""The choices that a score can depend on."""

from dataclasses import dataclass

from heedful.errors import InputError

DIVERGENCES = {"kl": "KL", "reverse": "Reverse KL", "js": "Jensen-Shannon"}


@dataclass(frozen=True)
class Options:
    """Each score reads the fields that its row of `SCORES` names. Negative layers count from the end."""

    layers: tuple[int, int] = (0, -1)  # the two that KL compares
    head: int | None = None  # one head in place of the mean
    per_head: bool = False  # the mean of each head's own divergence
    divergence: str = "kl"
    received: bool = False  # compare columns, the attention that a token gets, in place of rows
    drop_first: bool = False  # leave out the first token, a sink, and renormalise
    layer: int = -1  # for the scores that look at one layer
    position: int | None = None  # explain the prediction after this token; by default, the last
    continuation: str | None = None  # by default the text's next token, or else the likeliest
    contrast: str | None = None  # explain the continuation rather than this one

    def __post_init__(self) -> None:
        object.__setattr__(self, "layers", tuple(self.layers))
        if self.divergence not in DIVERGENCES:
            raise InputError(f"Unknown divergence {self.divergence!r}. Choose from {', '.join(DIVERGENCES)}.")
        if self.per_head and self.head is not None:
            raise InputError("Choose one head or the mean of per-head divergences, not both.")

    @property
    def is_paper_reading(self) -> bool:
        return self == Options(layers=self.layers)
