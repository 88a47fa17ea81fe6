"""A small BiLSTM that predicts the punctuation after each word of unpunctuated English text.

scripts/train_punctuation.py trains it. Its inputs are whitespace-separated words.
"""

import re
import zlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from os import PathLike

import numpy as np
import torch
from torch import Tensor

NO_MARK, COMMA, FULL_STOP = range(3)
WEIGHTS_FILE = "punctuation.npz"
_EMBEDDING_DIM = 48
_HIDDEN_DIM = 80
_SUFFIX_BUCKETS = 1024
_SHAPE_COUNT = 16
_NON_ALPHANUMERIC = re.compile(r"[\W_]")
_DIGIT = re.compile(r"\d")


def normalize_word(word: str) -> str:
    """Lowercase `word`, delete its punctuation and replace each digit with 0."""
    return _DIGIT.sub("0", _NON_ALPHANUMERIC.sub("", word.lower()))


class PunctuationModel(torch.nn.Module):
    """Embeds a word as the sum of its form, its hashed suffix and its shape."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        super().__init__()
        # Index 0 is the unknown word.
        self.word_ids = {word: index for index, word in enumerate(vocabulary, start=1)}
        feature_count = len(vocabulary) + 1 + _SUFFIX_BUCKETS + _SHAPE_COUNT
        self.embedding = torch.nn.Embedding(feature_count, _EMBEDDING_DIM, sparse=True)
        self.lstm = torch.nn.LSTM(
            _EMBEDDING_DIM, _HIDDEN_DIM, num_layers=2, bidirectional=True, batch_first=True
        )
        self.output = torch.nn.Linear(4 * _HIDDEN_DIM, 3)

    def extract_features(self, word: str) -> tuple[int, int, int]:
        """Return the embedding indices of the form, the suffix and the shape of `word`."""
        form = normalize_word(word)
        suffix = zlib.crc32(form[-3:].encode()) % _SUFFIX_BUCKETS
        flags = word[0].isupper(), word[1:2].isupper(), word[-2:] in ("'s", "’s"), word[-1] in ",;:"
        shape = sum(flag << bit for bit, flag in enumerate(flags))
        offset = len(self.word_ids) + 1
        return self.word_ids.get(form, 0), offset + suffix, offset + _SUFFIX_BUCKETS + shape

    def forward(self, features: Tensor) -> Tensor:
        """Map `(batch_size, num_words, 3)` features to the logits of the `num_words - 1` gaps."""
        states, _ = self.lstm(self.embedding(features).sum(dim=2))
        return self.output(torch.cat([states[:, :-1], states[:, 1:]], dim=-1))

    @torch.inference_mode()
    def predict(self, words: Sequence[str]) -> np.ndarray:
        """Return the probabilities of the marks between `words`, of shape `(num_words - 1, 3)`."""
        if all(word == word.upper() for word in words):
            words = [word.lower() for word in words]
        features = torch.tensor([list(map(self.extract_features, words))], device="cpu")
        return self(features)[0].softmax(dim=-1).numpy()

    def save(self, path: str | PathLike[str]) -> None:
        """Write the vocabulary and the weights, quantized to int8 with one scale per row."""
        arrays = {"vocabulary": np.frombuffer(" ".join(self.word_ids).encode(), np.uint8)}
        for name, weight in self.state_dict().items():
            scale = weight.abs().amax(dim=-1, keepdim=True) / 127
            arrays[name] = (weight / scale).round().to(torch.int8).numpy()
            arrays[f"{name}.scale"] = scale.half().numpy()
        np.savez_compressed(path, allow_pickle=False, **arrays)


@cache
def load_punctuation_model() -> PunctuationModel:
    """Load the bundled weights, once per process."""
    with (files("srl_syntax.bundled") / WEIGHTS_FILE).open("rb") as file, np.load(file) as arrays:
        # The meta device skips initialization, which would advance the global random state.
        with torch.device("meta"):
            model = PunctuationModel(arrays["vocabulary"].tobytes().decode().split())
        weights = {
            name: torch.from_numpy(arrays[name].astype(np.float32) * arrays[f"{name}.scale"])
            for name in model.state_dict()
        }
    model.load_state_dict(weights, assign=True)
    return model.eval()
