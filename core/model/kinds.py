"""What a model predicts, told from the name of its class."""

from collections.abc import Iterable
from typing import Literal

Kind = Literal["causal", "masked", "classifier", "bare"]

DESCRIPTIONS: dict[Kind, str] = {
    "causal": "a causal language model",
    "masked": "a masked language model",
    "classifier": "a classifier",
    "bare": "a model without a prediction head",
}


def kind_of(class_names: Iterable[str]) -> Kind:
    from transformers.models.auto import modeling_auto as auto

    names = set(class_names)
    known: dict[Kind, dict[str, str]] = {
        "classifier": auto.MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING_NAMES,
        "causal": auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
        "masked": auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES,
    }
    return next((kind for kind, classes in known.items() if names.intersection(classes.values())), "bare")
