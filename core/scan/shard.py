"""Score one shard of utterances. Local scans and Ray workers both call this."""

from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa

from heedful.core.model.loading import load_model
from heedful.core.model.network import Model
from heedful.core.scan.tags import tag_words
from heedful.core.scores.divergence import paper_kl_of_many
from heedful.errors import InputError

SCHEMA = pa.schema(
    {
        "utterance_id": pa.string(),
        "position": pa.int32(),
        "token": pa.string(),
        "kl": pa.float32(),
        "word_position": pa.int32(),
        "word": pa.string(),
        "pos": pa.string(),
        "order": pa.int32(),
    }
)


def score_shard(model: Model, bos: bool, utterances: pd.DataFrame) -> pa.Table:
    """Special tokens, such as BERT's [CLS], are read but get no row."""
    texts = [model.tokenizer.tokenize(text) for text in utterances["text"].tolist()]
    opening = model.tokenizer.opening if bos else []
    scores = paper_kl_of_many(model, [opening + text.ids for text in texts])
    gold = utterances["gold_tags"].tolist() if "gold_tags" in utterances else [None] * len(texts)
    tags = [tag_words(text.text, text.words, given) for text, given in zip(texts, gold, strict=True)]
    lengths = [len(text.ids) for text in texts]
    columns = [
        np.repeat(utterances["utterance_id"].to_numpy(), lengths),
        np.concatenate([np.arange(length) for length in lengths]),
        list(chain.from_iterable(text.tokens.labels for text in texts)),
        np.concatenate([values[len(opening) :] for values in scores]),
        list(chain.from_iterable(text.words.of_token for text in texts)),
        [text.words.labels[word] for text in texts for word in text.words.of_token],
        [tagged[word] for text, tagged in zip(texts, tags, strict=True) for word in text.words.of_token],
        np.repeat(utterances["order"].to_numpy(), lengths),
    ]
    is_own = [position not in text.template for text in texts for position in range(len(text.ids))]
    return pa.table(columns, schema=SCHEMA).filter(is_own)


def score_shard_elsewhere(source: str, dtype: str, revision: str, bos: bool, utterances: pd.DataFrame) -> pa.Table:
    """On a worker, which loads the model by name."""
    model = load_model(source, dtype=dtype)
    if model.revision != revision:
        raise InputError(f"This machine has another revision of {model.name} than the scan began with.")
    return score_shard(model, bos, utterances)
