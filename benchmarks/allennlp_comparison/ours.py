"""The benchmark tasks for the `srl_syntax` models."""

import json
from typing import Any

import srl_syntax
from benchmarks.allennlp_comparison.job import Job


def train_system(job: Job) -> dict[str, Any]:
    """Train `ewt_transformer.jsonnet` with the job's encoder and model."""
    import _jsonnet

    from benchmarks.allennlp_comparison.clocks import time_training

    arguments = {"words": job.encoder, "model": job.system, "path": job.corpus}
    call = ", ".join(f"{name}={json.dumps(value)}" for name, value in arguments.items())
    snippet = f"(import 'training_config/lib/srl.libsonnet').transformer('ewt_span', {call})"
    return time_training(job, json.loads(_jsonnet.evaluate_snippet("benchmark", snippet)))


def load_model(job: Job) -> dict[str, Any]:
    """Load the archive. The parent process measures the time."""
    srl_syntax.load(job.serialization_dir / "model.tar.gz", job.cuda_device)
    return {}


def _load_predictors(job: Job) -> dict[str, Any]:
    """Return a predictor for fp32 and for each precision with fast kernels on the device."""
    import torch

    from srl_syntax.modules.nn.precision import get_fast_precisions

    device = torch.device("cpu" if job.cuda_device < 0 else f"cuda:{job.cuda_device}")
    return {
        precision: srl_syntax.load(
            job.serialization_dir / "model.tar.gz", job.cuda_device, precision=precision
        )
        for precision in ["fp32", *get_fast_precisions(device)]
    }


def label_test_set(job: Job) -> dict[str, Any]:
    """Time labelling, and the encoder alone, at each precision."""
    from benchmarks.allennlp_comparison.clocks import time_labelling
    from benchmarks.bare_encoder import time_encoder_only

    requests = job.read_requests()
    sentences = [request["words"] for request in requests]
    return {
        precision: {
            **time_labelling(predictor.predict_batch_json, requests),
            "bare": time_encoder_only(predictor.model.backbone.pretrained, sentences),
        }
        for precision, predictor in _load_predictors(job).items()
    }


def score_precisions(job: Job) -> dict[str, Any]:
    """Return each precision's dev F1, and the F1 of its arguments against those of fp32."""
    from srl_syntax.formats import read_corpus
    from srl_syntax.modules.nn.precision import resolve_precision
    from srl_syntax.scoring import score_corpora

    def compute_f1(gold: Any, system: Any) -> float:
        return score_corpora(gold, system).arguments.f1

    dev, predictors = list(read_corpus(f"{job.corpus}/dev.gold_conll")), _load_predictors(job)
    labelled = {name: predictor.label(dev) for name, predictor in predictors.items()}
    return {
        "auto": resolve_precision("auto", predictors["fp32"].model.archive_version.device),
        "f1": {name: compute_f1(dev, system) for name, system in labelled.items()},
        "agreement": {
            name: compute_f1(labelled["fp32"], system) for name, system in labelled.items()
        },
    }
