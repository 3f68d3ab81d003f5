"""Does a ranking pick out the tokens that a prediction depends on?"""

from heedful.core.faithfulness.deletion import deletion_table
from heedful.core.faithfulness.evaluation import evaluate
from heedful.core.faithfulness.scores import BASELINES, TITLES, agreement, percentiles, score_table, target_users
from heedful.core.faithfulness.summary import summarize

__all__ = [
    "BASELINES",
    "TITLES",
    "agreement",
    "deletion_table",
    "evaluate",
    "percentiles",
    "score_table",
    "summarize",
    "target_users",
]
