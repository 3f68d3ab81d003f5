"""Run by the Python that has Interpreto. Prints the seconds that it takes for each input of each job."""

import json
import sys
import time

from interpreto import Occlusion, Saliency
from transformers import AutoModelForCausalLM, AutoModelForSequenceClassification, AutoTokenizer

CLASSIFIER, GENERATOR = "distilbert/distilbert-base-uncased-finetuned-sst-2-english", "openai-community/gpt2"
reviews, prompts_and_answers = json.loads(sys.argv[1])


def times(explainer: Occlusion | Saliency, inputs: list[list[str]]) -> list[float]:
    found = []
    for arguments in inputs:
        started = time.perf_counter()
        explainer.explain(*arguments)
        found.append(time.perf_counter() - started)
    return found


classifier = AutoModelForSequenceClassification.from_pretrained(CLASSIFIER), AutoTokenizer.from_pretrained(CLASSIFIER)
generator = AutoModelForCausalLM.from_pretrained(GENERATOR), AutoTokenizer.from_pretrained(GENERATOR)
generator[1].pad_token = generator[1].eos_token
results = {
    "saliency": times(Saliency(*classifier), [[text] for text in reviews]),
    "occlusion": times(Occlusion(*classifier, batch_size=32), [[text] for text in reviews]),
    "map": times(Saliency(*generator), prompts_and_answers),
}
print(json.dumps(results))
