"""Score a model of FrameNet's frames on FrameNet 1.7, from words alone."""

import argparse
from dataclasses import replace
from pathlib import Path

import srl_syntax
from benchmarks.evaluate_english import Metrics, strip_annotations
from srl_syntax.data import Sentence
from srl_syntax.formats import read_corpus
from srl_syntax.labelling.labeller import Labeller
from srl_syntax.scoring import score_corpora


def build_target_input(gold: Sentence, with_frames: bool) -> Sentence:
    """Return the words and targets of `gold` and, if `with_frames`, their frame names."""
    frames = (replace(f, sense=f.sense if with_frames else None, arguments=()) for f in gold.frames)
    return Sentence(gold.words, tuple(frames), style="framenet")


def keep_annotated_targets(gold: Sentence, system: Sentence) -> Sentence:
    """Remove from `system` the frames whose targets `gold` does not annotate."""
    annotated_indices = {frame.index for frame in gold.frames}
    return replace(system, frames=tuple(f for f in system.frames if f.index in annotated_indices))


def compute_metrics(labeller: Labeller, gold: list[Sentence], frames_directory: Path) -> Metrics:
    gold_frame_scores = score_corpora(
        gold, labeller.label([build_target_input(s, True) for s in gold]), frames_directory
    )
    yield "Elements, with frames given", gold_frame_scores.arguments.f1
    gold_target_scores = score_corpora(
        gold, labeller.label([build_target_input(s, False) for s in gold]), frames_directory
    )
    yield "Frames, with targets given", gold_target_scores.senses.recall
    yield "Elements, with targets given", gold_target_scores.arguments.f1
    predicted = labeller.label(
        [strip_annotations(sentence, keep_predicates=False) for sentence in gold]
    )
    target_counts = score_corpora(gold, predicted, frames_directory).predicates
    yield "Marked targets that are found", target_counts.recall
    yield "Found targets that are marked", target_counts.precision
    # FrameNet annotates only some targets, so other predicted targets are not false positives.
    annotated_scores = score_corpora(
        gold, map(keep_annotated_targets, gold, predicted), frames_directory
    )
    yield "Elements of the marked targets, with targets found", annotated_scores.arguments.f1


def main(model: str, split: str, precision: str, data: Path) -> None:
    gold = [sentence for sentence in read_corpus(data / split) if sentence.frames]
    print(f"| On {split} | {model} |\n|---|---|")
    for title, value in compute_metrics(
        srl_syntax.load(model, precision=precision), gold, data / "frame"
    ):
        print(f"| {title} | {100 * value:.2f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.framenet", description=__doc__)
    parser.add_argument("model", help="a bundled model's name or an archive path")
    parser.add_argument("split", choices=("dev", "test"))
    parser.add_argument("--precision", default="auto", choices=("auto", "fp32", "bf16", "int8"))
    parser.add_argument("--data", type=Path, default="data/framenet")
    main(**vars(parser.parse_args()))
