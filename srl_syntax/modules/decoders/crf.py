"""A linear-chain conditional random field (CRF) over tag sequences."""

import torch
from torch import Tensor, nn

from srl_syntax.modules.decoders.tag_decoder import BOUNDARY_TAG, TagDecoder


@TagDecoder.register("crf")
class CrfDecoder(TagDecoder):
    """A linear-chain CRF, with learned start, transition and end scores.

    Ill-formed BIO sequences have probability 0. The probability of a tag is its marginal.

    Args:
        num_roles: The number of role labels.
        bio: Whether the tags are BIO tags, or one tag for each role.
    """

    def __init__(self, num_roles: int, bio: bool) -> None:
        super().__init__(num_roles, bio)
        # Shape: (previous tag, next tag). The last index of each is the sequence boundary.
        self.transitions = nn.Parameter(torch.zeros(self.num_tags + 1, self.num_tags + 1))

    def score_tag_pairs(self, previous_tags: Tensor, next_tags: Tensor) -> Tensor:
        """Look up the learned transition scores."""
        return self.transitions[previous_tags, next_tags].float()

    def _split_transition_scores(
        self, device: torch.device, columns: Tensor | None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return the start scores, the tag-to-tag transition scores and the end scores."""
        transitions = self.get_transition_scores(device, columns)
        return transitions[:, -1, :-1], transitions[:, :-1, :-1], transitions[:, :-1, -1]

    def loss(
        self, scores: Tensor, tags: Tensor, mask: Tensor, columns: Tensor | None = None
    ) -> Tensor:
        """Return `log Z - score(tags)`, summed over the rows that are not fully masked."""
        scores = scores.float()
        start_scores, transitions, end_scores = self._split_transition_scores(
            scores.device, columns
        )
        # The forward algorithm. Shape of `log_alpha`: (num_rows, num_tags)
        first_scores, *later_scores = scores.unbind(1)
        log_alpha = start_scores + first_scores
        exp_transitions = transitions.double().exp()
        for word_scores, is_word in zip(later_scores, mask.T[1:], strict=True):
            next_log_alpha = _log_matmul_exp(log_alpha, exp_transitions) + word_scores
            log_alpha = torch.where(is_word.unsqueeze(1), next_log_alpha, log_alpha)

        # The gold path, with the boundary tag at both ends and in place of padding.
        path = tags if columns is None else columns.gather(1, tags)
        path = nn.functional.pad(path.masked_fill(~mask, BOUNDARY_TAG), (1, 1), value=BOUNDARY_TAG)
        transition_mask = nn.functional.pad(mask, (1, 0), value=True)
        gold_scores = (self.score_tag_pairs(path[:, :-1], path[:, 1:]) * transition_mask).sum(1)
        gold_scores = gold_scores + (scores.gather(2, tags.unsqueeze(2)).squeeze(2) * mask).sum(1)
        log_partition = (log_alpha + end_scores).logsumexp(dim=1)
        return ((log_partition - gold_scores) * mask[:, 0]).sum()

    def decode(
        self, scores: Tensor, mask: Tensor, columns: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """Return the Viterbi path and the log marginals. `TagDecoder.decode` has the shapes."""
        scores = scores.detach().float()
        start_scores, transitions, end_scores = self._split_transition_scores(
            scores.device, columns
        )
        # Shape: (num_rows, num_tags). The score of the best path that ends in each tag.
        path_scores = start_scores + scores[:, 0]
        backpointers = []
        padding_backpointer = torch.arange(scores.size(2), device=scores.device)
        for word in range(1, mask.size(1)):
            is_word = mask[:, word, None]
            best_incoming, backpointer = (path_scores.unsqueeze(2) + transitions).max(dim=1)
            path_scores = torch.where(is_word, best_incoming + scores[:, word], path_scores)
            backpointers.append(torch.where(is_word, backpointer, padding_backpointer))
        reversed_path = [(path_scores + end_scores).argmax(dim=1, keepdim=True)]
        for backpointer in reversed(backpointers):
            reversed_path.append(backpointer.gather(1, reversed_path[-1]))
        tags = torch.cat(reversed_path[::-1], dim=1) * mask
        return tags, _compute_log_marginals(scores, mask, start_scores, transitions, end_scores)


def _log_matmul_exp(log_rows: Tensor, matrices: Tensor) -> Tensor:
    """Compute `log(exp(log_rows) @ matrices)` without a (num_rows, num_tags, num_tags) temporary.

    `log_rows` has shape (num_rows, num_tags), and `matrices` (num_rows or 1, num_tags, num_tags).
    """
    row_max = log_rows.detach().amax(dim=1, keepdim=True)
    # float64 represents a path with e^-700 of the best path's weight, so underflow is harmless.
    product = ((log_rows - row_max).double().exp().unsqueeze(1) @ matrices.squeeze(0)).squeeze(1)
    return product.clamp(min=1e-300).log().float() + row_max


def _compute_log_marginals(
    scores: Tensor, mask: Tensor, start_scores: Tensor, transitions: Tensor, end_scores: Tensor
) -> Tensor:
    """Run the forward-backward algorithm. The result has shape (num_rows, num_words, num_tags)."""
    exp_transitions = transitions.double().exp()
    log_alphas = [start_scores + scores[:, 0]]
    for word in range(1, mask.size(1)):
        log_alphas.append(_log_matmul_exp(log_alphas[-1], exp_transitions) + scores[:, word])
    log_betas = [end_scores.expand(len(scores), -1)]
    for word in range(mask.size(1) - 1, 0, -1):
        log_beta = _log_matmul_exp(scores[:, word] + log_betas[-1], exp_transitions.mT)
        log_betas.append(torch.where(mask[:, word, None], log_beta, end_scores))
    log_betas.reverse()
    return (torch.stack(log_alphas, dim=1) + torch.stack(log_betas, dim=1)).log_softmax(dim=2)
