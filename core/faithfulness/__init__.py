"""Does a ranking pick out the tokens that a prediction depends on?"""

from heedful.core.faithfulness.deletion import deletion_table
from heedful.core.faithfulness.evaluation import evaluate, flip_table
from heedful.core.faithfulness.known_answers import known_answer_table
from heedful.core.faithfulness.scores import (
    BASELINES,
    TITLES,
    agreement,
    available,
    percentiles,
    require_prediction,
    score_table,
    target_users,
)
from heedful.core.faithfulness.summary import summarize

__all__ = [
    "BASELINES",
    "TITLES",
    "agreement",
    "available",
    "deletion_table",
    "evaluate",
    "flip_table",
    "known_answer_table",
    "percentiles",
    "require_prediction",
    "score_table",
    "summarize",
    "target_users",
]
