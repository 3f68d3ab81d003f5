"""Questions about a scan, answered in DuckDB.

Intervals resample utterances. To keep that quick, the randomly ordered utterances are dealt into 512
groups and the groups are resampled, which is the plain bootstrap for a scan of up to 512.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from heedful.columns import STRUCTURAL, single_values
from heedful.core.scan.folder import ScanFolder
from heedful.core.scan.totals import Totals
from heedful.errors import InputError

WORD_GROUPINGS = {"word class": "class", "part of speech": "pos"}
SCORE_NAMES = {"adjusted": "Position-corrected KL (z)", "raw": "Raw KL (nats)"}
_GROUPS, _WORDS_AT_ONCE = 512, 5000
_TOKENS_PER_POSITION = 30  # from the first position with fewer, positions are pooled

_BUILD = f"""
CREATE TEMP TABLE tokens AS
SELECT "order" AS utterance, position, word_position, word, pos, kl::DOUBLE AS kl FROM shards WHERE position > 0;

SET VARIABLE pooled_from = (
    SELECT coalesce(max(position), 1) FROM (
        SELECT position FROM tokens GROUP BY position HAVING count(*) >= {_TOKENS_PER_POSITION}));

CREATE TABLE positions AS
SELECT least(position, getvariable('pooled_from')) AS position, count(*) AS count,
       avg(kl) AS raw, stddev_samp(kl) AS deviation
FROM tokens GROUP BY 1;

CREATE TABLE words AS
SELECT utterance, utterance % {_GROUPS} AS part, lower(replace(word, '’', '''')) AS word, pos,
       CASE WHEN pos = 'PUNCT' THEN 'punctuation'
            WHEN pos IN ('NOUN', 'PROPN', 'VERB', 'ADJ', 'ADV') THEN 'content word'
            WHEN pos IN ('ADP', 'AUX', 'CCONJ', 'SCONJ', 'DET', 'PART', 'PRON') THEN 'function word'
            WHEN pos = 'NUM' THEN 'number' ELSE 'other' END AS class,
       avg(kl) AS raw, avg(coalesce((kl - p.raw) / nullif(p.deviation, 0), 0)) AS adjusted
FROM tokens t JOIN positions p ON p.position = least(t.position, getvariable('pooled_from'))
WHERE NOT regexp_full_match(word, '[␣↵⇥␍]+')
GROUP BY utterance, word_position, word, pos;

DROP TABLE tokens;

CREATE TABLE totals AS
SELECT utterance, part, count(*) AS n, sum(raw) AS raw, sum(adjusted) AS adjusted FROM words GROUP BY ALL;

CREATE TABLE vocabulary AS
SELECT word, count(*) AS count, avg(raw) AS raw, avg(adjusted) AS adjusted FROM words GROUP BY word;
"""
_EACH_WORD = "(SELECT *, 1 AS n FROM words)"
_CLAIM_GROUPS = f"""
SELECT CASE WHEN pos = 'PUNCT' THEN 'punctuation' WHEN word IN ('is', 'was') THEN 'is/was' ELSE 'other' END AS key, *
FROM {_EACH_WORD}"""


class Rankings:
    """The finished shards of a scan. A word's score is the mean of its tokens', position 0 left out."""

    def __init__(self, path: str | Path) -> None:
        folder = ScanFolder(path)
        self.manifest, shards = folder.manifest(), folder.shards()
        if not shards:
            raise InputError(f"{folder.path.name} has no finished shard yet. Run the scan on.")
        self.utterances = folder.utterances()
        self.columns = [column for column in self.utterances if column not in STRUCTURAL]
        self._database = duckdb.connect()
        try:
            self._database.read_parquet([str(shard) for shard in shards]).create_view("shards")
            self._database.execute(_BUILD)
            (self.n_utterances,) = self._query('SELECT count(DISTINCT "order") AS n FROM shards')["n"]
        except duckdb.Error as error:
            raise InputError(f"A shard in {folder.path.name} is damaged. Delete it and run the scan again.") from error
        (self.n_words,) = self._query("SELECT count(*) AS n FROM words")["n"]
        if not self.n_words:
            raise InputError("The scan has no token after position 0, so there is nothing to rank.")
        self.settings = {
            "model": self.manifest["model"],
            "revision": self.manifest["model_revision"],
            "corpus": self.manifest["corpus"],
            "utterances": self.n_utterances,
        }
        self.default_min_count = max(2, min(100, self.n_words // 1000))

    def words(
        self, min_count: int | None = None, by: str = "adjusted", top: int | None = None, lowest: bool = False
    ) -> pd.DataFrame:
        """Words in rank order, in lower case, each with both scores and their 95% intervals."""
        min_count = self.default_min_count if min_count is None else min_count
        if by not in SCORE_NAMES:
            raise InputError(f"Rank by {' or '.join(SCORE_NAMES)}, not {by!r}.")
        ranked = self._query(f"SELECT word FROM vocabulary WHERE count >= ? ORDER BY {by} DESC, word", [min_count])
        ranked = ranked.assign(rank=ranked.index + 1).iloc[:: -1 if lowest else 1].iloc[:top]
        rows = f"SELECT word AS key, * FROM {_EACH_WORD} SEMI JOIN given USING (word)"
        starts = range(0, max(len(ranked), 1), _WORDS_AT_ONCE)
        parts = [self._totals(rows, ranked.iloc[start : start + _WORDS_AT_ONCE]).means() for start in starts]
        table = ranked.set_index("word").assign(**pd.concat(parts)).reset_index()
        return self._described(table[["rank", "word", *parts[0]]], min_count=min_count, ranked_by=by)

    def by_position(self) -> pd.DataFrame:
        """The last row pools all later positions."""
        return self._described(self._query("SELECT * FROM positions ORDER BY position"))

    def groups(self, column: str, top: int | None = 500) -> pd.DataFrame:
        """The largest groups, by word class, part of speech or a column of the corpus."""
        table = self._group_means(*self._grouped(column, self.group_names(column)[:top]))
        return self._described(table, grouped_by=column)

    def group_names(self, column: str) -> list[str]:
        """Largest first."""
        rows, given = self._grouped(column)
        found = self._query(f"SELECT key FROM ({rows}) GROUP BY key ORDER BY sum(n) DESC, key", given=given)
        return found["key"].tolist()

    def contrast(self, column: str, first: str, second: str) -> pd.DataFrame:
        """The first group's mean less the second's."""
        totals = self._totals(*self._grouped(column, [first, second]))
        rows = [{"score": score, **totals.difference(score, first, [second])} for score in SCORE_NAMES]
        return self._described(pd.DataFrame(rows), grouped_by=column, first=first, second=second)

    def claims(self) -> pd.DataFrame:
        """The paper's two findings, tested on this scan with and without the position correction."""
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
        verdict = np.select([table["low"] > 0, table["high"] < 0], ["supported", "contradicted"], "undecided")
        return self._described(table.assign(verdict=verdict))

    def claim_groups(self) -> pd.DataFrame:
        """The means that `claims` compares."""
        return self._described(self._group_means(_CLAIM_GROUPS))

    def occurrences(self, word: str, limit: int = 200) -> pd.DataFrame:
        """The utterances in which a word scores highest."""
        found = self._query(
            "SELECT utterance, max(adjusted) AS adjusted, arg_max(raw, adjusted) AS raw FROM words "
            "WHERE word = ? GROUP BY utterance ORDER BY adjusted DESC, utterance LIMIT ?",
            [word.strip().lower().replace("’", "'"), limit],
        )
        table = found.join(self.utterances[["utterance_id", "text"]], on="utterance")
        return self._described(table[["utterance_id", "text", "adjusted", "raw"]], word=word)

    def utterance_scores(self) -> pd.Series:
        """Each utterance's mean position-corrected score, by its text: ids mean nothing in another corpus."""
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
        return Totals(found, min(_GROUPS, self.n_utterances))

    def _group_means(self, rows: str, given: pd.DataFrame | None = None) -> pd.DataFrame:
        means = self._totals(rows, given).means()
        return means.sort_values("adjusted", ascending=False).rename_axis("group").reset_index()

    def _query(self, sql: str, values: Sequence[Any] = (), given: pd.DataFrame | None = None) -> pd.DataFrame:
        with self._database.cursor() as cursor:  # one for each call, so that threads can share this object
            if given is not None:
                cursor.register("given", pa.Table.from_pandas(given, preserve_index=False))
            return cursor.sql(sql, params=values or None).to_arrow_table().to_pandas()

    def _described(self, table: pd.DataFrame, **settings: Any) -> pd.DataFrame:
        table.attrs = self.settings | settings
        return table
