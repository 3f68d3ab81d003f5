"""Questions about a scan, answered in DuckDB.

Intervals resample utterances. To keep that quick, the randomly ordered utterances are dealt into 512
groups and the groups are resampled, which is the plain bootstrap for a scan of up to 512.
"""

import os
from collections.abc import Sequence
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from heedful.columns import STRUCTURAL, single_values
from heedful.core.provenance import Settings, record
from heedful.core.scan.database import PARTS, open_shards
from heedful.core.scan.folder import ScanFolder
from heedful.core.scan.totals import Totals
from heedful.errors import InputError
from heedful.validation import check_count

WORD_GROUPINGS = {"word class": "class", "part of speech": "pos"}
SCORE_NAMES = {"adjusted": "KL z-score", "raw": "Raw KL (nats)"}
NO_VERDICT = "too few utterances"
_WORDS_AT_ONCE = 5000

_EACH_WORD = "(SELECT *, 1 AS n FROM words)"
_CLAIM_GROUPS = f"""
SELECT CASE WHEN pos = 'PUNCT' THEN 'punctuation' WHEN word IN ('is', 'was') THEN 'is/was' ELSE 'other' END AS key, *
FROM {_EACH_WORD}"""


class Rankings:
    """Words and groups of words, ranked over the finished part of a scan.

    `path` is a scan's folder, or what `scan` returned. Tables share these columns:

    - `raw`: KL in nats. A word's is the mean of its tokens'; each utterance's first word is left out.
    - `adjusted`: the KL z-score, in standard deviations from the mean of all tokens at the same position.
    - `count`: how many words the mean is over.
    - `raw_low`, `raw_high`, `adjusted_low`, `adjusted_high`: 95% intervals; nan for fewer than 10 utterances.

    Example:
        rankings = Rankings(scan("dialogue.csv", "my-scan"))
        rankings.words(min_count=20, top=10)
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.folder = folder = ScanFolder(path)
        self.manifest, shards = folder.manifest(), folder.shards()
        if not shards:
            raise InputError(f"{folder.path.name} has no finished shard yet. Run the scan on.")
        self.utterances = folder.utterances()
        self.columns = [column for column in self.utterances if column not in STRUCTURAL]
        try:
            self._database = open_shards(shards)
            (self.n_utterances,) = self._query('SELECT count(DISTINCT "order") AS n FROM shards')["n"]
        except duckdb.Error as error:
            raise InputError(f"A shard in {folder.path.name} is damaged. Delete it and run the scan again.") from error
        (self.n_words,) = self._query("SELECT count(*) AS n FROM words")["n"]
        if not self.n_words:
            raise InputError("The scan has no utterance of more than one word, so there is nothing to rank.")
        self.settings: Settings = {
            "model": self.manifest["model"],
            "revision": self.manifest["model_revision"],
            "bos": self.manifest["settings"]["bos"],
            "corpus": self.manifest["corpus"],
            "utterances": self.n_utterances,
        }
        if dtype := self.manifest["settings"].get("dtype"):
            self.settings["dtype"] = dtype
        if min_tokens := self.manifest["settings"]["min_tokens"]:
            self.settings["min_tokens"] = min_tokens
        self.default_min_count = max(2, min(100, self.n_words // 1000))

    def __repr__(self) -> str:
        scanned = f"{self.n_utterances:,} of {self.manifest['utterances']:,} utterances"
        return f"<Rankings of {self.n_words:,} words in {scanned}, scored by {self.manifest['model']}>"

    def words(
        self, min_count: int | None = None, by: str = "adjusted", top: int | None = None, lowest: bool = False
    ) -> pd.DataFrame:
        """Words in rank order and lower case: `rank`, `word`, `count`, and both scores with their intervals.

        Words seen fewer than `min_count` times (by default 2 to 100, by the size of the scan) are left out.
        `by` is "adjusted" or "raw". `top` keeps the first few, and `lowest` starts from the bottom.
        """
        min_count = self.default_min_count if min_count is None else min_count
        _check_ranking(by, min_count, top)
        ranked = self._query(f"SELECT word FROM vocabulary WHERE count >= ? ORDER BY {by} DESC, word", [min_count])
        ranked = ranked.assign(rank=ranked.index + 1).iloc[:: -1 if lowest else 1].iloc[:top]
        rows = f"SELECT word AS key, * FROM {_EACH_WORD} SEMI JOIN given USING (word)"
        starts = range(0, max(len(ranked), 1), _WORDS_AT_ONCE)
        parts = [self._totals(rows, ranked.iloc[start : start + _WORDS_AT_ONCE]).means() for start in starts]
        table = ranked.set_index("word").assign(**pd.concat(parts)).reset_index()
        return record(table[["rank", "word", *parts[0]]], self.settings, min_count=min_count, ranked_by=by)

    def by_position(self) -> pd.DataFrame:
        """Tokens' `count`, mean `raw` and `deviation` at each `position`; the last row pools all later ones.

        `low` and `high` are the mean less and plus one deviation.
        """
        band = "raw - deviation AS low, raw + deviation AS high"
        return record(self._query(f"SELECT *, {band} FROM positions ORDER BY position"), self.settings)

    def groups(self, column: str, top: int | None = 500) -> pd.DataFrame:
        """The `top` largest groups by "word class", "part of speech" or a column of the corpus, with their scores."""
        table = self._group_means(*self._grouped(column, self.group_names(column)[:top]))
        return record(table, self.settings, grouped_by=column)

    def ranked_groups(
        self, column: str, min_count: int = 1, by: str = "adjusted", top: int | None = None, lowest: bool = False
    ) -> pd.DataFrame:
        """All groups of at least `min_count` words, in rank order. The options are those of `words`."""
        _check_ranking(by, min_count, top)
        table = self.groups(column, None)
        table = table[table["count"] >= min_count].sort_values(by, ascending=lowest, ignore_index=True)
        return record(table.iloc[:top], self.settings, grouped_by=column, min_count=min_count, ranked_by=by)

    def group_names(self, column: str) -> list[str]:
        """Largest first."""
        rows, given = self._grouped(column)
        found = self._query(f"SELECT key FROM ({rows}) GROUP BY key ORDER BY sum(n) DESC, key", given=given)
        return found["key"].tolist()

    def contrast(self, column: str, first: str, second: str) -> pd.DataFrame:
        """The first group's mean less the second's: for each `score`, the `effect` with its `low` and `high`."""
        if first == second:
            raise InputError(f"Both groups are {first!r}. Choose two different ones.")
        totals = self._totals(*self._grouped(column, [first, second]))
        rows = [{"score": score, **totals.difference(score, first, [second])} for score in SCORE_NAMES]
        return record(pd.DataFrame(rows), self.settings, grouped_by=column, first=first, second=second)

    def claims(self) -> pd.DataFrame:
        """The paper's two findings, tested with each score: `claim`, the columns of `contrast`, and a `verdict`."""
        totals = self._totals(_CLAIM_GROUPS)
        claims = {
            "Punctuation scores highest": ("punctuation", ["is/was", "other"]),
            "“is” and “was” score above other words": ("is/was", ["other"]),
        }
        table = pd.DataFrame(
            {"claim": claim, "score": score, **totals.difference(score, *groups)}
            for claim, groups in claims.items()
            for score in SCORE_NAMES
        )
        verdicts = {NO_VERDICT: table["low"].isna(), "supported": table["low"] > 0, "contradicted": table["high"] < 0}
        verdict = np.select(list(verdicts.values()), list(verdicts), "undecided")
        return record(table.assign(verdict=verdict), self.settings)

    def claim_groups(self) -> pd.DataFrame:
        """The means that `claims` compares."""
        return record(self._group_means(_CLAIM_GROUPS), self.settings)

    def occurrences(self, word: str, limit: int = 200, by: str = "adjusted") -> pd.DataFrame:
        """The utterances in which a word scores highest: `utterance_id`, `text`, both scores and `word_position`."""
        if not isinstance(word, str):
            raise InputError(f"`word` must be a string, not a {type(word).__name__}.")
        _check_ranking(by)
        check_count("limit", limit)
        found = self._query(
            "SELECT utterance, adjusted, raw, word_position FROM words WHERE word = ? "
            f"QUALIFY row_number() OVER (PARTITION BY utterance ORDER BY {by} DESC, word_position) = 1 "
            f"ORDER BY {by} DESC, utterance LIMIT ?",
            [word.strip().lower().replace("’", "'"), limit],
        )
        table = found.join(self.utterances[["utterance_id", "text"]], on="utterance")
        columns = ["utterance_id", "text", "adjusted", "raw", "word_position"]
        return record(table[columns], self.settings, word=word, ranked_by=by)

    def utterance_scores(self) -> pd.Series:
        """Each utterance's mean KL z-score, by its text: ids mean nothing in another corpus."""
        found = self._query("SELECT utterance, adjusted / n AS score FROM totals")
        scores = found["score"].set_axis(self.utterances["text"].iloc[found["utterance"]])
        return scores[~scores.index.duplicated()]

    def _grouped(self, column: str, keep: Sequence[str] | None = None) -> tuple[str, pd.DataFrame | None]:
        """SQL for rows with a `key`, and the table that it needs. Users' text never enters the SQL."""
        if column in WORD_GROUPINGS:
            rows = f"SELECT {WORD_GROUPINGS[column]} AS key, * FROM {_EACH_WORD}"
            if keep is None:
                return rows, None
            return f"FROM ({rows}) SEMI JOIN given USING (key)", pd.DataFrame({"key": keep}, dtype=str)
        if column not in self.columns:
            raise InputError(f"Group by {', '.join([*WORD_GROUPINGS, *self.columns])}, not {column!r}.")
        keys = self.utterances[column].astype(str)
        if column == "character" and "film" in self.columns:  # many films have a JACK
            keys = keys + " (" + self.utterances["film"] + ")"
        codes, values = pd.factorize(keys)
        names = single_values(pd.Series(values), column)
        names = names if keep is None else names[names.isin(keep)]
        given = pd.DataFrame({"utterance": keys.index, "code": codes}).join(names.rename("key"), on="code", how="inner")
        return "FROM totals JOIN given USING (utterance)", given

    def _totals(self, rows: str, given: pd.DataFrame | None = None) -> Totals:
        sums = "sum(n)::DOUBLE AS n, sum(raw) AS raw, sum(adjusted) AS adjusted"
        found = self._query(f"SELECT key::VARCHAR AS key, part, {sums} FROM ({rows}) GROUP BY ALL", given=given)
        return Totals(found, min(PARTS, self.n_utterances))

    def _group_means(self, rows: str, given: pd.DataFrame | None = None) -> pd.DataFrame:
        means = self._totals(rows, given).means()
        return means.sort_values("adjusted", ascending=False).rename_axis("group").reset_index()

    def _query(self, sql: str, values: Sequence[Any] = (), given: pd.DataFrame | None = None) -> pd.DataFrame:
        with self._database.cursor() as cursor:  # one for each call, so that threads can share this object
            if given is not None:
                cursor.register("given", pa.Table.from_pandas(given, preserve_index=False))
            return cursor.sql(sql, params=values or None).to_arrow_table().to_pandas()


def _check_ranking(by: str, min_count: int | None = None, top: int | None = None) -> None:
    if by not in SCORE_NAMES:
        raise InputError(f"Rank by {' or '.join(SCORE_NAMES)}, not {by!r}.")
    check_count("min_count", min_count, least=0)
    check_count("top", top)
