"""The time that each syntax encoder adds to training, as a ratio to the same model without one.

Usage: python -m benchmarks.encoders [--model sequence] [--batches 40] [--device cpu]

Run it on an idle machine, in a checkout that has `data/ewt`. All the models of a style take
their steps in turn on the same batches, a random sample of an epoch over EWT dev.
"""

import argparse
import json
import random
import tempfile
import time
from typing import Any

import _jsonnet
import torch
from allennlp.commands.train import TrainModel
from allennlp.common import Params
from allennlp.common.plugins import import_plugins
from allennlp.nn.util import move_to_device

ENCODERS = {
    "ewt_dependency": ["none", "gcn", "sa_lstm", "tree_lstm"],
    "ewt_span": ["none", "gcn", "sa_lstm", "tree_lstm", "span_gcn"],
}


def build_trainer(corpus: str, model: str, encoder: str, directory: str) -> Any:
    call = f"experiment(corpus='{corpus}', model='{model}', encoder='{encoder}')"
    snippet = f"(import 'training_config/lib/srl.libsonnet').{call}"
    config = json.loads(_jsonnet.evaluate_snippet("benchmark", snippet))
    config["train_data_path"] = config.pop("validation_data_path")
    config["trainer"]["cuda_device"] = -1
    return TrainModel.from_params(Params(config), serialization_dir=directory, local_rank=0).trainer


def time_training_step(trainer: Any, batch: Any, device: torch.device) -> float:
    start = time.perf_counter()
    trainer.optimizer.zero_grad()
    loss = trainer.model(**move_to_device(batch, device))["loss"]
    loss.backward()
    trainer.rescale_gradients()
    trainer.optimizer.step()
    # Reading the loss synchronizes with the GPU.
    loss.item()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="sequence")
    parser.add_argument("--batches", type=int, default=40)
    parser.add_argument("--device", type=torch.device, default="cpu")
    options = parser.parse_args()
    import_plugins()
    print("| Corpus | Encoder | Seconds | Ratio |\n|---|---|---|---|")
    for corpus, encoders in ENCODERS.items():
        runs = {}
        for encoder in encoders:
            with tempfile.TemporaryDirectory() as directory:
                trainer = build_trainer(corpus, options.model, encoder, directory)
            trainer.model.to(options.device).train()
            random.seed(0)
            runs[encoder] = trainer, list(trainer.data_loader)[: options.batches + 1]
        step_durations = [
            {
                name: time_training_step(step_trainer, batches[i], options.device)
                for name, (step_trainer, batches) in runs.items()
            }
            for i in range(len(runs["none"][1]))
        ]
        # The first step is a warm-up.
        totals = {name: sum(step[name] for step in step_durations[1:]) for name in encoders}
        for name, total in totals.items():
            print(f"| `{corpus}` | `{name}` | {total:.1f} | {total / totals['none']:.2f} |")


if __name__ == "__main__":
    main()
