"""Batched Viterbi decoding of BIO tags."""

import torch
from torch import Tensor

from srl_syntax.modules.decoders.tag_decoder import TagDecoder


def decode_bio_tags(scores: Tensor, mask: Tensor) -> Tensor:
    """Return the best tag sequences in which every `I-X` follows `B-X` or `I-X`.

    `O` and `B-X` may follow any tag, so they share one best predecessor, and `I-X` has two
    candidates. A time step is therefore linear in the number of tags, not quadratic.

    Args:
        scores: Shape (num_rows, num_words, num_tags), in the tag layout of `TagDecoder`.
        mask: Shape (num_rows, num_words), which is also the shape of the result.
    """
    num_rows, num_words, num_tags = scores.shape
    first_inside_tag = (num_tags + 1) // 2
    # Padding can only be O, which follows any tag at no cost.
    padding_scores = scores.new_full((num_tags,), -torch.inf)
    padding_scores[0] = 0

    # Shape: (num_rows, num_tags). The score of the best path that ends in each tag.
    path_scores = padding_scores.expand(num_rows, -1)
    best_previous_tags, follows_inside_tag = [], []
    for word_scores in torch.where(mask.unsqueeze(-1), scores, padding_scores).unbind(1):
        best_score, best_tag = path_scores.max(dim=1, keepdim=True)
        begin_scores = path_scores[:, 1:first_inside_tag]
        inside_scores = path_scores[:, first_inside_tag:]
        best_previous_tags.append(best_tag)
        follows_inside_tag.append(inside_scores > begin_scores)
        incoming_scores = [
            best_score.expand(-1, first_inside_tag),
            torch.maximum(begin_scores, inside_scores),
        ]
        # Only differences matter. Subtracting `best_score` keeps them precise in a long sentence.
        path_scores = torch.cat(incoming_scores, dim=1) - best_score + word_scores

    reversed_path = [path_scores.argmax(dim=1, keepdim=True)]
    for word in range(num_words - 1, 0, -1):
        tag = reversed_path[-1]
        # The role of an I tag; negative for other tags.
        role = tag - first_inside_tag
        repeats_tag = follows_inside_tag[word].gather(1, role.clamp(min=0))
        tag_before_inside = torch.where(repeats_tag, tag, role + 1)
        reversed_path.append(torch.where(role < 0, best_previous_tags[word], tag_before_inside))
    return torch.cat(reversed_path[::-1], dim=1)


@TagDecoder.register("viterbi")
class ViterbiDecoder(TagDecoder):
    """Applies a softmax to each word, and decodes the most probable well-formed tag sequence."""

    def decode(
        self, scores: Tensor, mask: Tensor, columns: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Return the best tags and the log-softmax of `scores`; see `TagDecoder.decode`."""
        log_probabilities = scores.float().log_softmax(dim=-1)
        if self.bio:
            tags = decode_bio_tags(log_probabilities, mask)
        else:
            tags = log_probabilities.argmax(dim=-1) * mask
        return tags, log_probabilities
