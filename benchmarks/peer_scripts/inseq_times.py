"""Run by the Python that has Inseq. Prints the seconds that it takes for each text given."""

import json
import sys
import time

import inseq

method, texts = json.loads(sys.argv[1])
model = inseq.load_model("openai-community/gpt2", method, device="cpu")
options = {"n_steps": 50} if method == "integrated_gradients" else {}
times = []
for text in texts:
    started = time.perf_counter()
    model.attribute(text, text + " the", show_progress=False, **options)
    times.append(time.perf_counter() - started)
print(json.dumps(times))
