"""Train and time AllenNLP's own SRL model and ours on EWT spans, and print a table.

It takes about 80 minutes on two cores, and needs Perl for the stock model's metric.
"""

import argparse
import json
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.allennlp_comparison.job import Job
from benchmarks.allennlp_comparison.table import Results, format_table
from benchmarks.processes import BIN_DIRECTORY, measure_command
from srl_syntax.errors import InputError
from srl_syntax.formats import read_corpus, write_corpus
from upstream.unpack import unpack

MODELS = ["graph", "sequence", "tree"]


def parse_cuda_device(device: str) -> int:
    """Convert `cpu`, `cuda` or `cuda:N` to AllenNLP's `cuda_device`, which is -1 for the CPU."""
    device_type, _, index = device.partition(":")
    if device_type not in ("cpu", "cuda"):
        raise argparse.ArgumentTypeError(f"must be cpu, cuda or cuda:N, got {device!r}")
    return -1 if device_type == "cpu" else int(index or 0)


def parse_positive_int(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be at least 1, got {text}")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("make benchmark", description=__doc__)
    add = parser.add_argument
    add("--device", type=parse_cuda_device, default="cpu", help="cpu, cuda or cuda:N")
    add("--encoder", default="sentence-transformers/all-MiniLM-L6-v2", help="a BERT model")
    add("--corpus", default="data/ewt", help="directory with train, dev and test.gold_conll")
    add("--folder", default="runs/benchmark", help="output directory for archives and results")
    add("--models", nargs="+", choices=MODELS, default=MODELS, help="the first trains to 73.3 F1")
    add("--epochs", type=parse_positive_int, default=3, help="maximum epochs for each other system")
    add(
        "--rounds",
        type=parse_positive_int,
        default=3,
        help="labelling rounds; the median is reported",
    )
    add(
        "--words",
        type=parse_positive_int,
        default=1_000_000,
        help="words to stream through allennlp predict",
    )
    add("--resume", action="store_true", help="reuse finished training runs")
    return parser.parse_args()


def prepare_inputs(job: Job) -> None:
    """Write the stock AllenNLP, the corpus in the form that it reads, and the requests."""
    for split in ("train", "dev"):
        output_path = Path(job.output_directory, "conll2012", split, "all.gold_conll")
        sentences = read_corpus(f"{job.corpus}/{split}.gold_conll")
        # The stock reader fails on a tree with a word such as ":)". It skips a tree over XX.
        unparsed = (replace(s, tags=("XX",) * len(s), constituents=None) for s in sentences)
        write_corpus(unparsed, output_path, "conll2012")
    with job.requests_path.open("w") as file:
        for sentence in read_corpus(f"{job.corpus}/test.gold_conll"):
            predicates = [frame.index for frame in sentence.frames]
            print(json.dumps({"words": sentence.words, "predicates": predicates}), file=file)
    unpack(Path(job.output_directory, "allennlp"), compatibility_only=True)


def run_job(job: Job) -> dict[str, Any]:
    """Run `job` in a subprocess. Return its result with the process's time and peak memory."""
    print(f"{job.system}: {job.task}", file=sys.stderr, flush=True)
    environment = dict(os.environ)
    if job.system == "stock":
        environment["PYTHONPATH"] = str(Path(job.output_directory, "allennlp").resolve())
    command = [sys.executable, "-m", f"{__package__}.job", json.dumps(job._asdict())]
    seconds, peak = measure_command(command, environment)
    return {**json.loads(job.result_path.read_text()), "seconds": seconds, "peak": peak}


def run_training(job: Job, resume: bool) -> dict[str, Any]:
    """Train `job.system` and return the measurements. With `resume`, reuse any saved ones."""
    measurements_path = job.serialization_dir / "measured.json"
    if not (resume and measurements_path.is_file()):
        measurements_path.write_text(json.dumps(run_job(job._replace(task="train_system"))))
    return dict(json.loads(measurements_path.read_text()))


def measure_streaming(job: Job, min_words: int) -> dict[str, float]:
    """Measure `allennlp predict`, with default flags, on the test set repeated to `min_words`."""
    word_count = sum(len(request["words"]) for request in job.read_requests())
    copy_count, path = -(-min_words // word_count), Path(job.output_directory, "stream.jsonl")
    print(f"{job.system}: {copy_count * word_count:,} words", file=sys.stderr, flush=True)
    with path.open("wb") as file:
        file.writelines(job.requests_path.read_bytes() for _ in range(copy_count))
    command = [
        f"{BIN_DIRECTORY}/allennlp",
        "predict",
        f"{job.serialization_dir}/model.tar.gz",
        str(path),
        "--silent",
    ]
    seconds, peak = measure_command(
        [*command, "--output-file", os.devnull, f"--cuda-device={job.cuda_device}"]
    )
    return {"words": copy_count * word_count, "seconds": seconds, "peak": peak}


def main() -> None:
    options = parse_options()
    primary_model, *other_models = options.models
    primary_job = Job(
        primary_model, "", options.folder, options.corpus, options.encoder, options.device
    )
    jobs = [
        primary_job,
        *(
            primary_job._replace(system=s, max_epochs=options.epochs)
            for s in ("stock", *other_models)
        ),
    ]
    prepare_inputs(primary_job)
    results: dict[str, Results] = {"stock": {}}
    for job in jobs:
        results[job.system] = {"train": run_training(job, options.resume), "label": [], "start": []}
        if job.system != "stock":
            results[job.system]["score"] = run_job(job._replace(task="score_precisions"))
    for _ in range(options.rounds):
        for key, task in (("start", "load_model"), ("label", "label_test_set")):
            for job in jobs:
                results[job.system][key].append(run_job(job._replace(task=task)))
    results[primary_model]["streams"] = [
        measure_streaming(primary_job, size) for size in (options.words // 10, options.words)
    ]
    Path(options.folder, "results.json").write_text(json.dumps(results, indent=1))
    print(format_table(results), end="")


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(str(error))
