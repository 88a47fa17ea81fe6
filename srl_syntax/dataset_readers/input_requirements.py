"""The layers that a model reads from each sentence."""

from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class InputRequirements:
    """Describes a model's inputs. A tree layer is `dependencies` or `constituents`.

    Attributes:
        encoder_layer: The tree layer that the syntax encoder reads, if any.
        pruner_layer: The tree layer that the pruner reads, if any.
        reads_tags: Whether a token indexer reads part-of-speech tags.
        allows_flat_trees: Whether the encoder reads a flat tree if a sentence has no tree.
    """

    encoder_layer: str | None
    pruner_layer: str | None
    reads_tags: bool
    allows_flat_trees: bool

    @cached_property
    def tree_layers(self) -> tuple[str, ...]:
        """The distinct tree layers of the encoder and the pruner, sorted by name."""
        return tuple(sorted({layer for layer in (self.encoder_layer, self.pruner_layer) if layer}))

    @cached_property
    def syntax_layers(self) -> tuple[str, ...]:
        """The tree layers, followed by `tags` if the model reads them."""
        return (*self.tree_layers, "tags") if self.reads_tags else self.tree_layers

    @cached_property
    def layers(self) -> tuple[str, ...]:
        """All input layers: `words`, followed by the syntax layers."""
        return ("words", *self.syntax_layers)

    def is_optional(self, layer: str) -> bool:
        """Return whether a flat tree can substitute for `layer`. A pruner never accepts one."""
        return self.allows_flat_trees and layer == self.encoder_layer and layer != self.pruner_layer
