"""The files that an archive stores besides the weights.

AllenNLP archives the `vocabulary` directory recursively. The patched AllenNLP loads its JSON files
into `Vocabulary.attachments`. Its hidden subdirectories hold the files of encoders and parsers.
"""

import json
import shutil
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from allennlp.data import Vocabulary

PRECISION_COSTS_KEY = "precision_costs"
# An empty file that marks a serialization directory whose model starts from a source archive.
_FINE_TUNING_MARKER = Path("vocabulary", ".inherited")


def read_attachments(directory: str | PathLike[str]) -> dict[str, Any]:
    """Return the content of each JSON file in `directory`, keyed by the file's stem."""
    return {path.stem: json.loads(path.read_bytes()) for path in Path(directory).glob("*.json")}


def write_attachments(attachments: Mapping[str, Any], directory: str | PathLike[str]) -> None:
    """Write each attachment to `directory/NAME.json`.

    As for the rest of the vocabulary, the writes are not atomic: a recovered run rewrites them all.
    """
    for name, data in attachments.items():
        text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
        Path(directory, f"{name}.json").write_text(text, "utf-8")


def get_distance_counts(vocab: "Vocabulary") -> dict[tuple[int, int], int]:
    """Return the number of training arguments at each tree distance from their predicate."""
    return {(up, down): count for up, down, count in vocab.attachments.get("distances", ())}


def attach_distances(vocab: "Vocabulary", counts: Mapping[tuple[int, int], int]) -> None:
    """Store `counts` in `vocab` for `get_distance_counts`, unless it is empty."""
    if counts:
        vocab.attachments["distances"] = [[*distance, count] for distance, count in counts.items()]


def get_precision_cost(vocab: "Vocabulary", precision: str) -> float:
    """Return the model's measured F1 drop at `precision`, or infinity if it was not measured."""
    return float(vocab.attachments.get(PRECISION_COSTS_KEY, {}).get(precision, "inf"))


def copy_source_assets(source_directory: Path, serialization_dir: Path) -> None:
    """Copy the tokenizer, parsers and other assets of an unpacked archive to a fine-tuning run."""
    destination = serialization_dir / "vocabulary"
    destination.mkdir(exist_ok=True)
    for asset in filter(Path.is_dir, (source_directory / "vocabulary").glob(".*")):
        shutil.copytree(asset, destination / asset.name, dirs_exist_ok=True)
    (serialization_dir / _FINE_TUNING_MARKER).touch()


def will_load_weights(serialization_dir: Path | None) -> bool:
    """Return whether a model constructed in `serialization_dir` then loads an archive's weights.

    This is true of an unpacked archive and of a fine-tuning run. Any other training run may be
    restarted without a checkpoint, so it is false there.
    """
    if serialization_dir is None:
        return False
    return any((serialization_dir / name).is_file() for name in ("weights.th", _FINE_TUNING_MARKER))
