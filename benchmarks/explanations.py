"""Do the explanations find what is known to matter? Nothing here was used to choose a score."""

import json

import numpy as np
import pandas as pd

from benchmarks.measure import DATA
from heedful import analyze, load_model
from heedful.core.faithfulness.deletion import flips
from heedful.core.faithfulness.known_answers import built_in, cases_of, hits
from heedful.core.faithfulness.scores import unit_scores
from heedful.core.intervals import mean_with_interval

METHODS = ["influence", "relevance", "erasure", "gradient", "random"]


def report(name: str, found: pd.DataFrame, weights: np.ndarray | None = None) -> None:
    print(f"{name}, {len(found)} cases")
    for method in found:
        mean, low, high = mean_with_interval(found[method].to_numpy(float), weights)
        print(f"  {method:<12} {mean:.2f} ({low:.2f} to {high:.2f})", flush=True)


def known_answers() -> None:
    """The scores were chosen on the file's odd rows, so these are its even ones. Each kind counts the same."""
    even_rows = pd.read_csv(DATA / "known-answers.csv", dtype=str).iloc[::2]
    for name, cases in (("held-out half", cases_of(even_rows)), ("built-in set", built_in())):
        found = hits(load_model(), cases, [*METHODS, "kl", "occlusion", "reliance"])
        kinds = found.pop("kind")
        report(f"Known answers, GPT-2, {name}", found, 1 / kinds.map(kinds.value_counts()).to_numpy())
        print(found.groupby(kinds)[METHODS[:3]].mean().round(2).to_string())


def answers_in_passages() -> None:
    """XQuAD: the first question on each passage of four or more sentences and under 800 characters."""
    model, rows = load_model("smollm2-135m-instruct"), []
    articles = json.loads((DATA / "xquad-en.json").read_bytes())["data"]
    for passage in (paragraph for article in articles for paragraph in article["paragraphs"]):
        context, question = passage["context"], passage["qas"][0]
        if len(context) >= 800 or len(model.tokenizer.encode(context).sentences.labels) < 4:
            continue
        analysis = analyze([{"role": "user", "content": f"{context}\n\nQuestion: {question['question']}"}], model)
        prediction = analysis.explain(continuation=question["answers"][0]["text"])
        start = analysis.text.index(context.strip()) - (len(context) - len(context.lstrip()))
        spans = np.array(analysis.tokenized.sentences.spans)[list(prediction.rows_of_units("sentence"))] - start
        in_passage = spans[:, 0] < len(context.rstrip())
        holds_answer = spans[:, 1] > question["answers"][0]["answer_start"]
        tops = {name: unit_scores(prediction, name, "sentence")[in_passage].argmax() for name in METHODS}
        rows.append({name: top == holds_answer.argmax() for name, top in tops.items()})
    report("XQuAD, SmolLM2-135M-Instruct: the passage's top sentence holds the answer", pd.DataFrame(rows))


def reviews() -> None:
    model, rows = load_model("distilbert-sst2"), []
    for text in pd.read_csv(DATA / "sst2-dev.tsv", sep="\t", quoting=3)["text"][-150:]:
        prediction = analyze(text.strip(), model).explain()
        rows.append(flips(prediction, {name: unit_scores(prediction, name, "word") for name in METHODS}))
    report("SST-2, DistilBERT: deleting the top fifth of words flips the class", pd.DataFrame(rows))


def run() -> None:
    known_answers()
    reviews()
    answers_in_passages()
