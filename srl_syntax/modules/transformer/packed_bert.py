"""BERT and RoBERTa over packed sequences, which are concatenated without padding.

transformers has the same model, but runs its matmuls on padding too, and importing it takes longer
than the rest of our start-up. The parameter names are the same, so that its checkpoints load.
"""

from collections.abc import Sequence
from typing import Any, Self

from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn

from srl_syntax.modules.nn.dropout import Dropout
from srl_syntax.modules.nn.linear import WeightCachingLinear, cast_to_autocast_dtype
from srl_syntax.modules.nn.precision import ParallelLinear
from srl_syntax.modules.nn.subnormals import flush_subnormals
from srl_syntax.modules.transformer.subword_encoder import PackedLayout, SubwordEncoder

Config = dict[str, Any]


def is_standard_bert(config: Config) -> bool:
    """Whether `PackedBert` implements the model that the transformers `config` describes."""
    return (
        config.get("model_type") in ("bert", "roberta", "xlm-roberta")
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
    )


class _UninitializedLinear(WeightCachingLinear):
    def reset_parameters(self) -> None:
        """Skip initialization, because the weights are loaded from a checkpoint."""


class _UninitializedEmbedding(nn.Embedding):
    def reset_parameters(self) -> None:
        """Skip initialization, because the weights are loaded from a checkpoint."""


class _Embeddings(nn.Module):
    """`LayerNorm(subword + token type 0 + position)`, of shape (total_subwords, dim)."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        dim = config["hidden_size"]
        self._first_position = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        self.word_embeddings = _UninitializedEmbedding(config["vocab_size"], dim)
        self.position_embeddings = _UninitializedEmbedding(config["max_position_embeddings"], dim)
        self.token_type_embeddings = _UninitializedEmbedding(config["type_vocab_size"], dim)
        self.LayerNorm = nn.LayerNorm(dim, config["layer_norm_eps"])
        self.dropout = Dropout(config["hidden_dropout_prob"])

    def forward(self, subword_ids: Tensor, positions: Tensor) -> Tensor:
        summed = self.word_embeddings(subword_ids) + self.token_type_embeddings.weight[0]
        summed = summed + self.position_embeddings(positions + self._first_position)
        return self.dropout(self.LayerNorm(summed))


class _QueryKeyValue(ParallelLinear):
    def __init__(self, dim: int) -> None:
        super().__init__()
        self.query, self.key, self.value = (_UninitializedLinear(dim, dim) for _ in range(3))


class _Attention(nn.Module):
    """Multi-head self-attention over packed query, key and value projections."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self._num_heads = config["num_attention_heads"]
        self.dropout = Dropout(config["attention_probs_dropout_prob"])

    def forward(self, projections: Sequence[Tensor], layout: PackedLayout) -> Tensor:
        # Shape: (num_sequences, num_heads, max_length, head_dim)
        query, key, value = (
            layout.pad(projected).unflatten(2, (self._num_heads, -1)).transpose(1, 2)
            for projected in projections
        )
        mask = layout.mask[:, None, None]
        dropout = self.dropout.p if self.training else 0.0
        if dropout > 0 and query.is_cpu:
            # torch has no fused kernel for this case, and its own dropout is slow.
            scores = (query * query.size(3) ** -0.5) @ key.transpose(2, 3)
            weights = scores.add_(mask.to(scores.dtype).log()).softmax(3)
            attended = self.dropout(flush_subnormals(weights)) @ value
        else:
            attended = nn.functional.scaled_dot_product_attention(query, key, value, mask, dropout)
        return layout.unpad(attended.transpose(1, 2).flatten(2))


class _Output(nn.Module):
    """`LayerNorm(residual + W x + b)`."""

    def __init__(self, config: Config, input_dim: int) -> None:
        super().__init__()
        self.dense = _UninitializedLinear(input_dim, config["hidden_size"])
        self.LayerNorm = nn.LayerNorm(config["hidden_size"], config["layer_norm_eps"])
        self.dropout = Dropout(config["hidden_dropout_prob"])

    def forward(self, inputs: Tensor, residual: Tensor) -> Tensor:
        return self.LayerNorm(residual + self.dropout(self.dense(inputs)))


class _Layer(nn.Module):
    """One transformer layer. It maps (total_subwords, dim) to the same shape."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        dim = config["hidden_size"]
        intermediate_dim = config["intermediate_size"]
        self.attention = nn.ModuleDict(
            {"self": _QueryKeyValue(dim), "output": _Output(config, dim)}
        )
        self.attend = _Attention(config)
        self.intermediate = nn.ModuleDict({"dense": _UninitializedLinear(dim, intermediate_dim)})
        self.output = _Output(config, intermediate_dim)

    def forward(self, states: Tensor, layout: PackedLayout) -> Tensor:
        attended = self.attend(self.attention["self"](cast_to_autocast_dtype(states)), layout)
        states = self.attention["output"](attended, states)
        intermediate = self.intermediate["dense"](cast_to_autocast_dtype(states))
        return self.output(nn.functional.gelu(intermediate), states)


class PackedBert(SubwordEncoder):
    """BERT or RoBERTa that pads its sequences only for attention.

    The weights are uninitialized until a checkpoint is loaded.

    Args:
        config: A transformers configuration that satisfies `is_standard_bert`.
    """

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.embeddings = _Embeddings(config)
        layers = nn.ModuleList(_Layer(config) for _ in range(config["num_hidden_layers"]))
        self.encoder = nn.ModuleDict({"layer": layers})

    def get_subword_embedding(self) -> nn.Module:
        return self.embeddings.word_embeddings

    def truncate_and_freeze(self, num_layers: int | None, frozen_layers: int) -> tuple[str, ...]:
        layers: Any = self.encoder["layer"]
        if num_layers is None:
            num_layers = len(layers)
        if not 0 <= frozen_layers < num_layers <= len(layers):
            raise ConfigurationError(
                f"the encoder's num_layers must be at most {len(layers)}, and above frozen_layers, "
                f"got num_layers={num_layers} and frozen_layers={frozen_layers}"
            )
        del layers[num_layers:]
        self.num_frozen_layers = frozen_layers
        for module in self._get_frozen_modules():
            module.requires_grad_(False)
        return tuple(f"encoder.layer.{depth}." for depth in range(frozen_layers))

    def _get_layers(self) -> list[nn.Module]:
        return list(self.encoder["layer"].children())

    def _get_frozen_modules(self) -> list[nn.Module]:
        if self.num_frozen_layers == 0:
            return []
        return [self.embeddings, *self._get_layers()[: self.num_frozen_layers]]

    def train(self, mode: bool = True) -> Self:
        """Set the training mode. Frozen layers have no dropout, so that they can be cached."""
        super().train(mode)
        for module in self._get_frozen_modules():
            module.eval()
        return self

    def run_frozen_layers(self, subword_ids: Tensor, layout: PackedLayout) -> Tensor:
        states = self.embeddings(subword_ids, layout.positions)
        for layer in self._get_layers()[: self.num_frozen_layers]:
            states = layer(states, layout)
        return states

    def run_unfrozen_layers(
        self, frozen_states: Tensor, layout: PackedLayout, all_layers: bool
    ) -> list[Tensor]:
        states = [frozen_states]
        for layer in self._get_layers()[self.num_frozen_layers :]:
            states.append(layer(states[-1], layout))
            if not all_layers:
                del states[0]
        return states

    def forward(self, subword_ids: Tensor, layout: PackedLayout, all_layers: bool) -> list[Tensor]:
        frozen_states = self.run_frozen_layers(subword_ids, layout)
        return self.run_unfrozen_layers(frozen_states, layout, all_layers)
