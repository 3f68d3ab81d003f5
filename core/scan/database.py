"""A scan's shards as DuckDB tables: positions, words, each utterance's totals, and the vocabulary.

Position 0 always scores 0, so the word that holds it, an utterance's first, is left out whole. Every other word's
raw score is the mean of all its tokens', as it is when that utterance is analysed alone.
"""

import glob
from pathlib import Path

import duckdb

PARTS = 512  # the groups into which utterances are dealt for resampling
_TOKENS_PER_POSITION = 30  # from the first position with fewer, positions are pooled

_BUILD = f"""
CREATE TEMP TABLE tokens AS
SELECT "order" AS utterance, position, word_position, word, pos, kl::DOUBLE AS kl
FROM shards WHERE position > 0
QUALIFY bool_and(isfinite(kl)) OVER (PARTITION BY "order", word_position);  -- KL is infinite past a window

SET VARIABLE pooled_from = (
    SELECT coalesce(max(position), 1) FROM (
        SELECT position FROM tokens GROUP BY position HAVING count(*) >= {_TOKENS_PER_POSITION}));

CREATE TABLE positions AS
SELECT least(position, getvariable('pooled_from')) AS position, count(*) AS count,
       avg(kl) AS raw, stddev_samp(kl) AS deviation
FROM tokens GROUP BY 1;

CREATE TABLE words AS
SELECT utterance, utterance % {PARTS} AS part, word_position,
       lower(replace(word, '’', '''')) AS word, pos,
       CASE WHEN pos = 'PUNCT' THEN 'punctuation'
            WHEN pos IN ('NOUN', 'PROPN', 'VERB', 'ADJ', 'ADV') THEN 'content word'
            WHEN pos IN ('ADP', 'AUX', 'CCONJ', 'SCONJ', 'DET', 'PART', 'PRON') THEN 'function word'
            WHEN pos = 'NUM' THEN 'number' ELSE 'other' END AS class,
       avg(kl) AS raw, avg(coalesce((kl - p.raw) / nullif(p.deviation, 0), 0)) AS adjusted
FROM tokens t JOIN positions p ON p.position = least(t.position, getvariable('pooled_from'))
WHERE word_position > 0 AND NOT regexp_full_match(word, '[␣↵⇥␍]+')
GROUP BY utterance, word_position, word, pos;

DROP TABLE tokens;

CREATE TABLE totals AS
SELECT utterance, part, count(*) AS n, sum(raw) AS raw, sum(adjusted) AS adjusted FROM words GROUP BY ALL;

CREATE TABLE vocabulary AS
SELECT word, count(*) AS count, avg(raw) AS raw, avg(adjusted) AS adjusted FROM words GROUP BY word;
"""


def open_shards(shards: list[Path]) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect()
    # DuckDB would take `run[1]` in a path for a pattern, and `word=x` for a column.
    paths = [glob.escape(str(shard.absolute())) for shard in shards]
    database.read_parquet(paths, hive_partitioning=False).create_view("shards")
    database.execute(_BUILD)
    return database
