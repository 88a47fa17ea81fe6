"""Time labelling relative to the encoder, so that runs on one type of CPU are comparable."""

import os
import time
from collections.abc import Callable
from functools import partial
from statistics import median

import torch
from more_itertools import chunked

from srl_syntax.labelling.trained_parser import TrainedParser
from srl_syntax.modules.nn.hardware import describe_cpu
from srl_syntax.predictors.loading import load
from srl_syntax.training.study.plan import Json

_MAX_SENTENCES = 500
# One round's ratio may be off by a third, and the first round is slow.
_ROUND_COUNT = 15


def _measure_seconds(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


@torch.no_grad()
def time_labelling(archive: str, corpus: str, parser: str | None) -> Json:
    """Time labelling and parsing, in units of one forward pass of the pretrained encoder.

    It uses two CPU threads: with more, or on a GPU, Python overhead would dominate.

    Args:
        archive: The path of the SRL model.
        corpus: The path of the corpus from which sentences are sampled.
        parser: The path of a parser's archive, or `None`.

    Returns:
        The keys `passes`, `timed_on` (the CPU's name) and, with a `parser`, `parser_passes`.
    """
    torch.set_num_threads(min(2, os.cpu_count() or 1))
    labeller = load(archive, precision="fp32")
    encoder = labeller.model.backbone.pretrained
    assert encoder is not None
    annotated = [sentence for sentence in labeller.read(corpus) if sentence.frames]
    sample = annotated[:: len(annotated) // _MAX_SENTENCES + 1]
    batches = list(chunked(sorted((sentence.words for sentence in sample), key=len), 64))

    def run_encoder() -> None:
        for batch in batches:
            encoder(batch, len(batch[-1]))

    def measure_relative_time(function: Callable[[], object]) -> float:
        ratios = [
            _measure_seconds(function) / _measure_seconds(run_encoder) for _ in range(_ROUND_COUNT)
        ]
        return round(median(ratios), 3)

    times = {"passes": measure_relative_time(partial(labeller.label, sample))}
    if parser:
        times["parser_passes"] = measure_relative_time(
            partial(TrainedParser(parser).add_to, sample, True)
        )
    return times | {"timed_on": describe_cpu()}
