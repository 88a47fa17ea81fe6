"""Start-up, speed and memory of models on raw text, side by side, with their default settings.

Run it on an idle machine. Each ratio is to the first model.
"""

import argparse
import json
import resource
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from statistics import median

import srl_syntax
from benchmarks.processes import BIN_DIRECTORY, get_peak_memory_mb, measure_command
from benchmarks.splitting import locate_words, read_passages

_SENTENCE = "The owl caught a vole."
# Each row's title, and the format of its value.
ROWS = {
    "speed": ("Words a second", ",.0f"),
    "over_bare": ("Labelling over the bare encoder", ".2f"),
    "start": ("Starting, and labelling one sentence (s)", ".1f"),
    "peak": ("Peak memory (MB)", ",.0f"),
}


def measure_labelling(
    model: str, corpus: str, every: int, cuda_device: int, result_path: Path
) -> None:
    """Label every `every`-th document of `corpus`, and write the metrics to `result_path`."""
    from benchmarks.bare_encoder import time_encoder_only

    documents = islice(read_passages(corpus, by_paragraph=False), 0, None, every)
    texts = [locate_words(document)[0] for _, document in documents]
    labeller = srl_syntax.load(model, cuda_device)
    labeller.predict(_SENTENCE)
    start = time.perf_counter()
    labelled = list(labeller.predict_documents(texts))
    seconds = time.perf_counter() - start
    peak = get_peak_memory_mb(resource.getrusage(resource.RUSAGE_SELF))
    sentences = [
        sentence["words"]
        for document_results in labelled
        if isinstance(document_results, list)
        for sentence in document_results
    ]
    encoder_seconds = time_encoder_only(labeller.model.backbone.pretrained, sentences)
    word_count = sum(map(len, sentences))
    metrics = {
        "words": word_count,
        "speed": word_count / seconds,
        "over_bare": seconds / encoder_seconds,
        "peak": peak,
    }
    result_path.write_text(json.dumps(metrics))


def measure_model(model: str, corpus: str, every: int, cuda_device: int) -> dict[str, float]:
    """Measure the start-up and the labelling of `model`, each in a new process."""
    device = f"--cuda-device={cuda_device}"
    startup_seconds, _ = measure_command(
        [f"{BIN_DIRECTORY}/srl-syntax", "label", "--model", model, device, _SENTENCE]
    )
    with tempfile.TemporaryDirectory() as directory:
        result_path = Path(directory, "result.json")
        options = "--corpus", corpus, "--every", str(every), device, "--job", str(result_path)
        measure_command([sys.executable, "-m", "benchmarks.bundled_models", model, *options])
        return {**json.loads(result_path.read_text()), "start": startup_seconds}


def main(
    models: list[str], corpus: str, every: int, rounds: int, cuda_device: int, job: Path | None
) -> None:
    if job is not None:
        return measure_labelling(models[0], corpus, every, cuda_device, job)
    runs = [
        [measure_model(model, corpus, every, cuda_device) for model in models]
        for _ in range(rounds)
    ]
    print(f"| On {runs[0][0]['words']:,} words | {' | '.join(models)} |")
    print("|---" * (1 + len(models)) + "|")
    for key, (title, format_spec) in ROWS.items():
        baseline, *other_values = (
            median(run[key] for run in model_runs) for model_runs in zip(*runs, strict=True)
        )
        cells = (f"{value:{format_spec}} ({value / baseline:.2f}x)" for value in other_values)
        print(f"| {' | '.join([title, format(baseline, format_spec), *cells])} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser("make benchmark-models", description=__doc__)
    parser.add_argument("models", nargs="+", help="bundled model names or archive paths")
    parser.add_argument("--corpus", default="data/ewt/dev.conllu", help="CoNLL-U with raw text")
    parser.add_argument("--every", type=int, default=1, help="take only every nth document")
    parser.add_argument("--rounds", type=int, default=3, help="the median is reported")
    parser.add_argument("--cuda-device", type=int, default=-1, help="default: the CPU")
    parser.add_argument("--job", type=Path, help=argparse.SUPPRESS)
    main(**vars(parser.parse_args()))
