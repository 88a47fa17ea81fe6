"""The character-level word representation."""

import torch
from allennlp.data import Vocabulary
from allennlp.modules import TokenEmbedder
from torch import Tensor, nn

from srl_syntax.modules.seq2seq_encoders.bilstm import BiLstm


@TokenEmbedder.register("srl_characters")
class CharacterEmbedder(TokenEmbedder):
    """Embeds a word by a character convolution and a BiLSTM's final states (Li et al., 2021, 3.2).

    Args:
        vocab: The vocabulary.
        embedding_dim: The size of a character embedding.
        num_filters: The number of convolution filters, each three characters wide.
        hidden_size: The hidden size of each LSTM direction. The output is twice this size.
        namespace: The vocabulary namespace of the characters.
    """

    def __init__(
        self,
        vocab: Vocabulary,
        embedding_dim: int = 32,
        num_filters: int = 64,
        hidden_size: int = 50,
        namespace: str = "characters",
    ) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocab.get_vocab_size(namespace), embedding_dim, padding_idx=0)
        self.convolution = nn.Conv1d(embedding_dim, num_filters, kernel_size=3, padding=1)
        self.lstm = BiLstm(num_filters, hidden_size)

    def get_output_dim(self) -> int:
        return self.lstm.get_output_dim()

    def forward(self, characters: Tensor) -> Tensor:
        """Map character ids of shape (batch_size, num_words, num_characters) to word embeddings."""
        # Each distinct word of the batch is encoded once.
        # Shape: (num_unique, num_characters), (batch_size * num_words,)
        unique_words, unique_indices = torch.unique(
            characters.flatten(0, -2), dim=0, return_inverse=True
        )
        lengths = (unique_words != 0).sum(-1).clamp(min=1)
        unique_words = unique_words[:, : int(lengths.max())]
        mask = torch.arange(unique_words.size(1), device=unique_words.device) < lengths.unsqueeze(1)
        embedded = self.embedding(unique_words) * (unique_words != 0).unsqueeze(-1)
        # Shape: (num_unique, num_characters, num_filters)
        features = self.convolution(embedded.transpose(1, 2)).transpose(1, 2).relu()
        forward_states, backward_states = self.lstm(features, mask).chunk(2, dim=-1)
        row_indices = torch.arange(len(lengths), device=lengths.device)
        # Shape: (num_unique, 2 * hidden_size)
        embeddings = torch.cat(
            [forward_states[row_indices, lengths - 1], backward_states[:, 0]], dim=-1
        )
        return embeddings[unique_indices].view(*characters.shape[:-1], -1)
