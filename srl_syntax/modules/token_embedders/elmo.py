"""ELMo (Peters et al., 2018)."""

import shutil
from pathlib import Path

import torch
import torch.distributed as dist
from allennlp.common.file_utils import cached_path
from allennlp.modules import ScalarMix, TokenEmbedder
from allennlp.modules.elmo import _ElmoBiLm
from torch import Tensor

from srl_syntax.modules.transformer.encoder_files import exclude_from_state_dict


def _resolve_and_archive_file(source: str, name: str, serialization_dir: str | None) -> str:
    """Return a local path for `source`, and copy the file into `serialization_dir` as `name`.

    If that copy already exists, return its path without accessing `source`.
    """
    if serialization_dir is None:
        return str(cached_path(source))
    # AllenNLP archives the whole vocabulary directory, and ignores hidden entries when loading it.
    archived_path = Path(serialization_dir, "vocabulary", ".elmo", name)
    if archived_path.is_file():
        return str(archived_path)
    source_path = str(cached_path(source))
    if not dist.is_initialized() or dist.get_rank() == 0:
        archived_path.parent.mkdir(parents=True, exist_ok=True)
        Path(shutil.copyfile(source_path, archived_path.with_suffix(".part"))).replace(
            archived_path
        )
    return source_path


@TokenEmbedder.register("srl_elmo")
class ElmoEmbedder(TokenEmbedder):
    """A learned mix of ELMo's layers, for the indexer `elmo_characters`.

    Unlike AllenNLP's `elmo_token_embedder`, it is stateless across batches, so a sentence always
    gets the same embeddings, and both of its files are stored in the model archive.

    Args:
        options_file: The path or URL of ELMo's JSON options.
        weight_file: The path or URL of ELMo's HDF5 weights.
        trainable: Whether to fine-tune the language model. The layer mix is always trained.
        serialization_dir: The training directory or extracted archive, which stores both files.
    """

    def __init__(
        self,
        options_file: str,
        weight_file: str,
        trainable: bool = False,
        serialization_dir: str | None = None,
    ) -> None:
        super().__init__()
        options_path = _resolve_and_archive_file(options_file, "options.json", serialization_dir)
        weights_path = _resolve_and_archive_file(weight_file, "weights.hdf5", serialization_dir)
        self.bilm = _ElmoBiLm(options_path, weights_path, requires_grad=trainable)
        self.bilm._elmo_lstm.stateful = False
        # ELMo's LSTM saves its final states regardless of `stateful`.
        self.bilm._elmo_lstm._update_states = _skip_state_update  # type: ignore[assignment]
        self.mix = ScalarMix(self.bilm.num_layers)
        if not trainable:
            exclude_from_state_dict(self, "bilm")

    def get_output_dim(self) -> int:
        return int(self.bilm.get_output_dim())

    def forward(self, elmo_tokens: Tensor) -> Tensor:
        """Map character ids of shape (batch_size, num_words, 50) to word embeddings."""
        # AllenNLP creates some tensors on the default device.
        with torch.device(elmo_tokens.device):
            layers = self.bilm(elmo_tokens)["activations"]
        # Remove the start and end symbols. The end symbol is sliced off or masked as padding.
        return self.mix(list(layers))[:, 1:-1] * elmo_tokens.any(dim=2, keepdim=True)


def _skip_state_update(*arguments: object) -> None:
    """Do nothing. Replaces the method that saves the LSTM's final states."""
