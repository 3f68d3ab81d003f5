"""A known experiment on model-written sentences, with invented times."""

import numpy as np
import pandas as pd

# A comma and a relative clause make the conditions.
FRAMES = [
    "While the choir sang{} the hymn{} echoed in the hall.",
    "After Mara packed{} her trunk{} vanished from a crowded platform.",
    "Because our tutor read{} a poem{} stayed with us for years.",
    "When those hikers climbed{} the ridge{} crumbled under their boots.",
    "Although the judge watched{} one skater{} stumbled near the wall.",
    "Before my uncle parked{} his truck{} rolled into the ditch.",
    "As two clerks counted{} some coins{} slipped off the desk.",
    "Once that tailor measured{} new cloth{} arrived by the morning boat.",
    "Whenever young pilots fly{} small gliders{} drift above green valleys.",
    "Since the nurse phoned{} every patient{} waited without any complaint.",
    "Until the crew loaded{} heavy crates{} blocked both narrow doors.",
    "If tired guests leave{} their rooms{} get cleaned before noon.",
]


def sentence(item, pause=False, long=False):
    return FRAMES[item].format("," if pause else "", " that we liked" if long else "")


def experiment(n_items=12, n_factors=0, n_readers=1, latin_square=False, seed=0):
    """One row for each reader and word. Each reader has the texts in an order of their own."""
    random, rows = np.random.default_rng(seed), []
    versions = [(pause, long) for pause in range(1 + (n_factors > 0)) for long in range(1 + (n_factors > 1))]
    for reader in range(n_readers):
        texts = [
            (item, *version)
            for item in range(n_items)
            for index, version in enumerate(versions)
            if not latin_square or (item + reader) % len(versions) == index
        ]
        for trial, index in enumerate(random.permutation(len(texts)) if n_readers > 1 else range(len(texts)), 1):
            item, pause, long = texts[index]
            text = sentence(item, pause, long)
            labels = f"p{reader}", trial, item + 1, ["none", "comma"][pause], ["short", "long"][long]
            rows += [(*labels, zone, word, text) for zone, word in enumerate(text.split(), 1)]
    table = pd.DataFrame(rows, columns=["reader", "trial", "item", "pause", "length", "zone", "word", "sentence"])
    return table.assign(rt=random.normal(320, 40, len(table)).round())


def texts_of(words):
    """Each text of a table of words, as a string."""
    once = words.drop_duplicates(["text_id", "word_position"]).sort_values(["text_id", "word_position"])
    return once.groupby("text_id")["word"].agg(" ".join).tolist()
