"""Embeddings and unary scores of the graph model's candidates (Li et al., 2021, section 3.2)."""

import torch
from torch import Tensor, nn

from srl_syntax.modules.nn.hardware import scale_chunk_size
from srl_syntax.modules.nn.subnormals import flush_gradient_subnormals, flush_subnormals

_SPANS_PER_CHUNK = 8000


class WordCandidates(nn.Module):
    """Single-word candidates, for predicates or dependency-based arguments: `phi = w . MLP(h)`.

    Args:
        dim: The size of a candidate's embedding `h`.
        hidden_dim: The size of the MLP's hidden layer.
    """

    def __init__(self, dim: int, hidden_dim: int) -> None:
        super().__init__()
        self.dim = dim
        self.hidden = nn.Linear(dim, hidden_dim)
        self.output = nn.Linear(hidden_dim, 1)

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        """Return the unary score of every candidate, indexed by [sentence, start, width - 1].

        The scores of candidates that extend past `mask` are undefined.

        Args:
            words: Shape (batch_size, num_words, word_dim).
            mask: Shape (batch_size, num_words).
        """
        return self.output(self.hidden(words).relu())

    def embed(self, words: Tensor, start_indices: Tensor, end_indices: Tensor) -> Tensor:
        """Return the embeddings of selected candidates, of shape (batch_size, num_selected, dim).

        Args:
            words: Shape (batch_size, num_words, word_dim).
            start_indices: Each candidate's first word, of shape (batch_size, num_selected).
            end_indices: Each candidate's last word (inclusive), of the same shape.
        """
        return words.take_along_dim(start_indices.unsqueeze(2), dim=1)


class SpanCandidates(WordCandidates):
    """Span candidates, each embedded as `[h_start; h_end; h_lambda; size]` (Lee et al., 2017).

    `h_lambda` is the mean of the span's words, weighted by a softmax of their `w . MLP(h)`.

    Args:
        dim: The size of a word's hidden state.
        hidden_dim: The hidden size of the scoring MLP and of the attention MLP.
        max_width: The maximum number of words in a span.
        size_dim: The size of the span width embedding.
    """

    def __init__(self, dim: int, hidden_dim: int, max_width: int, size_dim: int = 20) -> None:
        super().__init__(3 * dim + size_dim, hidden_dim)
        self.attention = nn.Sequential(
            nn.Linear(dim, hidden_dim), nn.ReLU(), nn.Linear(hidden_dim, 1, bias=False)
        )
        self.sizes = nn.Embedding(max_width, size_dim)
        nn.init.normal_(self.sizes.weight, std=0.1)

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        """Return the unary scores of all spans, of shape (batch_size, num_words, max_width)."""
        word_dim = words.size(2)
        max_width = min(self.sizes.num_embeddings, words.size(1))
        # Shape: (total_words, word_dim). The sentences are concatenated, to skip padding.
        words = words[mask]
        # The hidden layer is linear in each part of a span embedding, so it is applied to the words
        # before they form spans. Shape of each word term: (total_words, hidden_dim)
        part_dims = [word_dim, word_dim, word_dim, self.dim - 3 * word_dim]
        start_weight, end_weight, head_weight, size_weight = self.hidden.weight.split(part_dims, 1)
        start_terms = nn.functional.linear(words, start_weight)
        end_terms = nn.functional.linear(words, end_weight)
        head_terms = nn.functional.linear(words, head_weight)
        size_terms = nn.functional.linear(
            self.sizes.weight[:max_width], size_weight, self.hidden.bias
        )
        offsets = torch.arange(max_width, device=words.device)
        # Shape: (total_words, max_width). A span that runs past the batch repeats the last word.
        word_indices = torch.arange(len(words), device=words.device).unsqueeze(1) + offsets
        word_indices = word_indices.clamp(max=len(words) - 1)
        attention_logits = self.attention(words)

        def score_chunk(chunk_indices: Tensor, chunk_start_terms: Tensor) -> Tensor:
            """Score the spans of a chunk of start words. Shape: (chunk_size, max_width)."""

            def gather_windows(values: Tensor) -> Tensor:
                """Map (total_words, dim) to (chunk_size, max_width, dim)."""
                return values.index_select(0, chunk_indices.flatten()).unflatten(0, (-1, max_width))

            # Indexed by [start, width - 1, offset in the span].
            is_in_span = offsets <= offsets.unsqueeze(1)
            logits = torch.where(is_in_span, gather_windows(attention_logits).mT, -torch.inf)
            # Shape: (chunk_size, max_width, hidden_dim)
            hidden = torch.baddbmm(
                gather_windows(end_terms),
                flush_subnormals(logits.softmax(dim=2)),
                gather_windows(head_terms),
            )
            hidden.add_(chunk_start_terms.unsqueeze(1)).add_(size_terms)
            return self.output(hidden.relu_()).squeeze(2)

        chunk_size = max(scale_chunk_size(_SPANS_PER_CHUNK, words.device) // max_width, 1)
        chunks = zip(word_indices.split(chunk_size), start_terms.split(chunk_size), strict=True)
        scores = flush_gradient_subnormals(torch.cat([score_chunk(*chunk) for chunk in chunks]))
        return scores.new_zeros(*mask.shape, max_width).index_put((mask,), scores)

    def embed(self, words: Tensor, start_indices: Tensor, end_indices: Tensor) -> Tensor:
        """Return the embeddings of selected spans. `WordCandidates.embed` has the shapes."""
        positions = torch.arange(words.size(1), device=words.device)
        starts, ends = start_indices.unsqueeze(2), end_indices.unsqueeze(2)
        # Shape: (batch_size, num_selected, num_words)
        is_in_span = (starts <= positions) & (positions <= ends)
        weights = torch.where(is_in_span, self.attention(words).mT, -torch.inf).softmax(dim=2)
        head_states = flush_subnormals(weights) @ words
        start_states = words.take_along_dim(starts, dim=1)
        end_states = words.take_along_dim(ends, dim=1)
        size_embeddings = self.sizes(end_indices - start_indices)
        return torch.cat([start_states, end_states, head_states, size_embeddings], dim=2)
