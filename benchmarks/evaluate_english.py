"""Score a model of English spans on EWT, MASC and GUM, from words alone."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from more_itertools import map_reduce

import srl_syntax
from benchmarks.raw_text import label_text, score_by_characters
from srl_syntax.data import Frame, Sentence
from srl_syntax.formats import read_corpus
from srl_syntax.labelling.labeller import Labeller
from srl_syntax.scoring import score_corpora

Metrics = Iterator[tuple[str, float]]


def strip_annotations(
    gold: Sentence, transform_word: Callable[[str], str] = str, keep_predicates: bool = True
) -> Sentence:
    """Return the transformed words of `gold` and, if `keep_predicates`, its predicate indices."""
    frames = tuple(Frame(frame.index) for frame in gold.frames if keep_predicates)
    return Sentence(tuple(map(transform_word, gold.words)), frames, annotated=keep_predicates)


def score_senses(
    gold: Sequence[Sentence], system: Sequence[Sentence], training_senses: set[str | None]
) -> Metrics:
    """Yield the sense accuracy overall, and for seen, unseen and multiword senses."""
    pairs = [
        (expected, expected.sense == predicted.sense)
        for gold_sentence, system_sentence in zip(gold, system, strict=True)
        for expected, predicted in zip(gold_sentence.frames, system_sentence.frames, strict=True)
    ]
    for title, outcomes in {
        "senses": [correct for _, correct in pairs],
        "senses that EWT train has": [
            correct for frame, correct in pairs if frame.sense in training_senses
        ],
        "senses that it lacks": [
            correct for frame, correct in pairs if frame.sense not in training_senses
        ],
        "senses of several words": [correct for frame, correct in pairs if frame.is_phrasal],
    }.items():
        yield f"{title} ({len(outcomes):,})", fmean(outcomes)


def score_syntax(gold: Sequence[Sentence], system: Sequence[Sentence]) -> Metrics:
    """Yield tag and lemma accuracy, and LAS with punctuation and without relation subtypes."""

    def get_arcs(sentence: Sentence) -> list[tuple[int, str]] | None:
        tree = sentence.dependencies
        if not tree:
            return None
        relations = [relation.split(":")[0] for relation in tree.relations]
        return list(zip(tree.heads, relations, strict=True)) or None

    layers = {"tags": lambda s: s.tags, "lemmas": lambda s: s.lemmas, "LAS": get_arcs}
    for title, get_layer in layers.items():
        layer_pairs = [(get_layer(a), get_layer(b)) for a, b in zip(gold, system, strict=True)]
        if correct := [
            a == b for pair in layer_pairs if all(pair) for a, b in zip(*pair, strict=True)
        ]:
            yield title, fmean(correct)


def evaluate_ewt(
    labeller: Labeller, split_path: Path, training_senses: set[str | None], is_full_evaluation: bool
) -> Metrics:
    gold = list(read_corpus(f"{split_path}.gold_conll", needs=["dependencies", "lemmas"]))
    system = labeller.label(list(map(strip_annotations, gold)))
    yield "arguments", score_corpora(gold, system).arguments.f1
    yield from score_senses(gold, system, training_senses)
    yield from score_syntax(gold, system)
    if not is_full_evaluation:
        return
    end_to_end = score_corpora(
        gold, labeller.label([strip_annotations(s, keep_predicates=False) for s in gold])
    )
    yield "arguments, with predicates found", end_to_end.arguments.f1
    yield "predicates", end_to_end.predicates.f1
    aligned = list(label_text(labeller, gold, f"{split_path}.conllu"))
    yield "arguments, from raw documents", score_by_characters(aligned).f1
    case_transforms = {"in capitals": str.upper, "in lower case": str.lower}
    if split_path.name != "dev":
        return
    for title, transform_word in case_transforms.items():
        system = labeller.label([strip_annotations(sentence, transform_word) for sentence in gold])
        restored = (replace(s, words=g.words) for s, g in zip(system, gold, strict=True))
        yield f"arguments, {title}", score_corpora(gold, restored).arguments.f1


def evaluate_masc(
    labeller: Labeller, split_path: Path, training_senses: set[str | None], is_full_evaluation: bool
) -> Metrics:
    gold = list(read_corpus(f"{split_path}.gold_conll"))
    system = labeller.label(list(map(strip_annotations, gold)))
    yield "arguments", score_corpora(gold, system).arguments.f1
    yield from score_senses(gold, system, training_senses)
    if not is_full_evaluation:
        return
    genres = map_reduce(zip(gold, system, strict=True), lambda p: str(p[0].document).split("/")[0])
    for genre, pairs in genres.items():
        expected, labelled = zip(*pairs, strict=True)
        yield f"arguments, {genre}", score_corpora(expected, labelled).arguments.f1
    # MASC marks verbs only, so the model's other predicates are not false positives.
    end_to_end = labeller.label(
        [strip_annotations(sentence, keep_predicates=False) for sentence in gold]
    )
    scores = score_corpora(gold, end_to_end, ignore_false_predicates=True)
    yield "arguments, with its predicates found", scores.arguments.f1


def evaluate_gum(labeller: Labeller, split_path: Path, *_: object) -> Metrics:
    if labeller.model.layer_heads:
        gold = list(read_corpus(f"{split_path}.conllu"))
        yield from score_syntax(gold, labeller.label(list(map(strip_annotations, gold))))


def main(model: str, split: str, precision: str, quick: bool, data: str) -> None:
    labeller = srl_syntax.load(model, precision=precision)
    training_senses = {
        f.sense for s in read_corpus(f"{data}/ewt/train.gold_conll") for f in s.frames
    }
    print(f"| On {split} | {model} |\n|---|---|")
    evaluators: dict[str, Callable[..., Metrics]] = {
        "ewt": evaluate_ewt,
        "masc": evaluate_masc,
        "gum": evaluate_gum,
    }
    for name, evaluate in evaluators.items():
        for title, value in evaluate(labeller, Path(data, name, split), training_senses, not quick):
            print(f"| {name.upper()}: {title} | {100 * value:.2f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("make scores", description=__doc__)
    parser.add_argument("model", help="a bundled model's name or an archive path")
    parser.add_argument("split", choices=("dev", "test"))
    parser.add_argument("--precision", default="auto", choices=("auto", "fp32", "bf16", "int8"))
    parser.add_argument("--quick", action="store_true", help="with predicates given only")
    parser.add_argument("--data", default="data", help="directory with ewt, masc and gum")
    main(**vars(parser.parse_args()))
