"""One measurement of one system, run in a separate process.

Usage: python -m benchmarks.allennlp_comparison.job JOB_AS_JSON
"""

import importlib
import json
import sys
from pathlib import Path
from typing import Any, NamedTuple

TARGET_F1 = 0.733
BATCH_SIZE = 64


class Job(NamedTuple):
    """The settings of one measurement.

    Attributes:
        system: `stock`, or the `model` of our config.
        task: The name of the function to call in that system's module.
        output_directory: The directory for the files of all jobs.
        corpus: The directory of the train, dev and test splits.
        encoder: The name of a pretrained BERT model.
        cuda_device: The GPU index, or -1 for the CPU.
        max_epochs: Training stops at `TARGET_F1`, or after this many epochs.
    """

    system: str
    task: str
    output_directory: str
    corpus: str
    encoder: str
    cuda_device: int
    max_epochs: int | None = None

    @property
    def serialization_dir(self) -> Path:
        return Path(self.output_directory, self.system)

    @property
    def result_path(self) -> Path:
        return Path(self.output_directory, f"{self.system}_{self.task}.json")

    @property
    def requests_path(self) -> Path:
        """The test set with its predicates, as JSON Lines."""
        return Path(self.output_directory, "requests.jsonl")

    def read_requests(self) -> list[dict[str, Any]]:
        return list(map(json.loads, self.requests_path.read_bytes().splitlines()))


if __name__ == "__main__":
    job = Job(**json.loads(sys.argv[1]))
    system_module = importlib.import_module(
        f"{__package__}.{'stock' if job.system == 'stock' else 'ours'}"
    )
    job.result_path.write_text(json.dumps(getattr(system_module, job.task)(job)))
