"""The benchmark tasks for AllenNLP's `srl_bert`, run without our hooks and lazy imports."""

from pathlib import Path
from typing import Any

from benchmarks.allennlp_comparison.job import BATCH_SIZE, Job


def train_system(job: Job) -> dict[str, Any]:
    """Train with the settings of AllenNLP's published model, at a constant learning rate.

    Its own schedule is made for 15 epochs, and would still be warming up in the second. Its own
    rate, 5e-5, is made for a base-size encoder, and is too low for a small one.
    """
    from transformers import AutoModel, AutoTokenizer

    from benchmarks.allennlp_comparison.clocks import time_training

    tokenizer = AutoTokenizer.from_pretrained(job.encoder)
    # The reader lowercases only for an encoder that has "uncased" in its name.
    name = "encoder-uncased" if tokenizer.tokenize("A") == tokenizer.tokenize("a") else "encoder"
    encoder = str(Path(job.output_directory, name).resolve())
    tokenizer.save_pretrained(encoder)
    AutoModel.from_pretrained(job.encoder).save_pretrained(encoder)
    no_decay_group = [["bias", "LayerNorm.weight"], {"weight_decay": 0.0}]
    optimizer = {"type": "huggingface_adamw", "lr": 2e-4, "weight_decay": 0.01}
    config = {
        "dataset_reader": {"type": "srl", "bert_model_name": encoder},
        "train_data_path": f"{job.output_directory}/conll2012/train",
        "validation_data_path": f"{job.output_directory}/conll2012/dev",
        "model": {"type": "srl_bert", "bert_model": encoder, "embedding_dropout": 0.1},
        "data_loader": {"batch_sampler": {"type": "bucket", "batch_size": BATCH_SIZE}},
        "trainer": {
            "optimizer": {**optimizer, "parameter_groups": [no_decay_group]},
            "grad_norm": 1.0,
            "num_epochs": 15,
            "validation_metric": "+f1-measure-overall",
        },
    }
    return time_training(job, config)


def _load_archive(job: Job) -> Any:
    from allennlp.common.plugins import import_plugins
    from allennlp.models import load_archive

    import_plugins()
    return load_archive(job.serialization_dir / "model.tar.gz", job.cuda_device)


def load_model(job: Job) -> dict[str, Any]:
    """Load the archive. The parent process measures the time."""
    _load_archive(job)
    return {}


def label_test_set(job: Job) -> dict[str, Any]:
    """Time the steps of AllenNLP's predictor, with gold predicates in place of its POS tagger."""
    from allennlp.data import Token
    from allennlp_models.structured_prediction import SemanticRoleLabelerPredictor

    from benchmarks.allennlp_comparison.clocks import Requests, split_into_batches, time_labelling

    archive = _load_archive(job)
    model, reader = archive.model.eval(), archive.dataset_reader

    def predict(requests: Requests) -> list[str]:
        instances = []
        for request in requests:
            tokens = list(map(Token, request["words"]))
            for index in request["predicates"]:
                verb_indicator = [int(word_index == index) for word_index in range(len(tokens))]
                instances.append(reader.text_to_instance(tokens, verb_indicator))
        return [
            SemanticRoleLabelerPredictor.make_srl_string(output["words"], output["tags"])
            for batch in split_into_batches(instances)
            for output in model.forward_on_instances(batch)
        ]

    return {"fp32": time_labelling(predict, job.read_requests())}
