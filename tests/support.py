"""What several test modules share, beside the fixtures of conftest.py."""

import json
import random
from pathlib import Path

import pytest

from srl_syntax.data import Argument, Constituent, ConstituentTree, DependencyTree, Frame, Sentence

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(
    not (SHARED / "data").is_dir(), reason="the reference corpora are not beside the checkout"
)

AWKWARD_WORDS = [
    *(":)", "(", ")", "\\\\", "*", "#", "_", "-", "XX", "{", "<", "1", "Y", "|"),
    *("naïve", "no\u00a0break", "line\u2028", "-LRB-", "owl", "hunt", "&amp;"),
]


def tabbed(text):
    """Turn an indented table with spaces into lines with tabs. `~` stands for a space."""
    lines = (line.strip() for line in text.strip().split("\n"))
    rows = (line if line.startswith("#") else "\t".join(line.split()) for line in lines)
    return "\n".join(rows).replace("~", " ") + "\n\n"


def spaced(text):
    return "\n".join(" ".join(line.split()) for line in text.strip().split("\n")) + "\n\n"


def roles(frame):
    return [(argument.role, argument.start, argument.end) for argument in frame.arguments]


def random_heads(rng, length):
    order = rng.sample(range(1, length + 1), length)
    heads = {word: rng.choice(order[:i]) if i else 0 for i, word in enumerate(order)}
    return tuple(heads[word] for word in range(1, length + 1))


def random_nested_ranges(rng, start, end, chance=0.5):
    """Ranges inside start..end that never cross, outer before inner."""
    while start < end:
        stop = rng.randint(start + 1, end)
        if rng.random() < chance:
            yield start, stop
            yield from random_nested_ranges(rng, start, stop, chance / 2)
        start = stop


def random_sentence(rng, style, layers, labels=("ARG0", "ARG1", "C-ARG1", "ARGM-TMP")):
    length = rng.randint(1, 9)
    words = tuple(rng.choices(AWKWARD_WORDS, k=length))
    # With no other word, `_` in the lemma column is read as this word's lemma.
    words = ("owl",) * length if set(words) == {"_"} else words
    frames = []
    for index in rng.sample(range(length), rng.randint(0, min(length, 3))):
        if style == "dependency":
            ranges = [(word, word + 1) for word in range(length) if rng.random() < 0.3]
        else:
            ranges = list(random_nested_ranges(rng, 0, length))
        arguments = tuple(Argument(rng.choice(labels), *extent) for extent in ranges)
        marks = (Argument("V", index, index + 1),) if style == "framenet" else ()
        frames.append(
            Frame(index, rng.choice(["hunt.01", "go_on.15", "take.LV"]), arguments, marks)
        )
    phrases = [
        Constituent(rng.choice(["NP", "S-TPC"]), *r) for r in random_nested_ranges(rng, 0, length)
    ]
    available = {
        "lemmas": tuple(f"{word}s" for word in words),
        "tags": tuple(rng.choices(["NN", "VB", "PRP$", ","], k=length)),
        "dependencies": DependencyTree(random_heads(rng, length), ("dep",) * length),
        "constituents": ConstituentTree((Constituent("TOP", 0, length), *phrases)),
    }
    return Sentence(words, frames, style=style, **{name: available[name] for name in layers})


def seeded(count):
    return [random.Random(seed) for seed in range(count)]


def randomized(module):
    import torch

    for parameter in module.parameters():
        torch.nn.init.normal_(parameter, std=0.4)
    return module


def experiment(overrides=None, function="experiment", **arguments):
    """The config of a function of srl.libsonnet, with paths that work from any folder."""
    import _jsonnet
    from allennlp.common.params import Params, with_overrides

    arguments = {"corpus": "toy_span", "size": "tiny", **arguments}
    call = ", ".join(f"{name}={json.dumps(value)}" for name, value in arguments.items())
    snippet = f"(import 'lib/srl.libsonnet').{function}({call})"
    config = json.loads(_jsonnet.evaluate_snippet(str(ROOT / "training_config" / "x"), snippet))
    for key in ("train_data_path", "validation_data_path"):
        if isinstance(paths := config[key], str):
            config[key] = str(ROOT / paths)
        else:
            config[key] = [corpus | {"path": str(ROOT / corpus["path"])} for corpus in paths]
    config["trainer"]["cuda_device"] = -1
    return Params(with_overrides(config, overrides or {}))


def sentence_of(instance):
    return instance["sentences"].example.sentence


def build(params, folder):
    """The untrained model, reader and training instances of a config."""
    from allennlp.commands.train import TrainModel
    from allennlp.common.plugins import import_plugins
    from allennlp.common.util import prepare_environment

    from srl_syntax.training import preparation

    import_plugins()
    preparation.prepare_config(params)
    Path(folder).mkdir(parents=True, exist_ok=True)
    preparation.copy_source_assets(params, folder)
    prepare_environment(params)
    loop = TrainModel.from_params(params, serialization_dir=str(folder), local_rank=0)
    loader = loop.trainer.data_loader
    return loop.model, loader.reader, list(loader.iter_instances())


def train(params, folder, recover=False, force=False):
    """Train in this process and return the archive's path."""
    import logging
    import sys

    from allennlp.commands.train import train_model
    from allennlp.common.plugins import import_plugins

    import_plugins()
    root, hook = logging.getLogger(), sys.excepthook
    handlers, level = root.handlers[:], root.level
    try:
        train_model(params, folder, recover=recover, force=force)
    finally:
        # Training takes over the process's logging.
        root.handlers[:], sys.excepthook = handlers, hook
        root.setLevel(level)
    return Path(folder) / "model.tar.gz"
