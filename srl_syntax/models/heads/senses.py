"""Predicate sense disambiguation over the lexicon's candidates."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from allennlp.data import Vocabulary
from torch import Tensor, nn

from srl_syntax.dataset_readers.fields import SentenceBatch
from srl_syntax.lexicon import Candidate, Lexicon
from srl_syntax.lexicon.inflection import INFLECTIONS
from srl_syntax.models.heads.predicates import Predicate
from srl_syntax.models.heads.tags import IGNORE_INDEX

# Ids 0 and 1 are the vocabulary's padding and unknown tokens.
_UNKNOWN_SENSE_ID = 1
_FIRST_SENSE_ID = 2
# Verb, noun and adjective.
_WORD_CLASSES = "vnj"
# The `classes` of the single candidate of a word that is not in the lexicon.
_UNKNOWN_WORD_CLASSES = "?"
_INFLECTION_IDS = {name: index for index, name in enumerate(("", *INFLECTIONS))}
# Longer distances from a verb to its particle are clipped to this. A preceding particle has 0.
_MAX_PARTICLE_DISTANCE = 8
_SENSE_EMBEDDING_DROPOUT = 0.15


def get_sense_namespace(head_name: str) -> str:
    """Return the vocabulary namespace of a head's senses."""
    return f"{head_name}_senses"


def get_sense_feature_namespace(head_name: str) -> str:
    """Return the vocabulary namespace of the frame file features of a head's senses."""
    return f"{head_name}_cue_labels"


class SenseScores(NamedTuple):
    """The sense distribution of each predicate.

    Attributes:
        candidates: The candidates of each predicate.
        ids: Shape (num_predicates, max_candidates). Each candidate's sense id; 0 for padding.
        log_probabilities: Of the same shape.
        queries: Shape (num_predicates, dim). The projected hidden state of each predicate.
    """

    candidates: list[list[Candidate]]
    ids: Tensor
    log_probabilities: Tensor
    queries: Tensor


class SensePrediction(NamedTuple):
    """A decoded sense, with its probability and the word indices of its particles."""

    name: str
    probability: float
    particles: tuple[int, ...]


class SenseClassifier(nn.Module):
    """Scores a candidate as `q . (sense + number + features + form + particle)`.

    `q` is the predicate's projected hidden state. Only the `sense` embedding belongs to one sense,
    and training applies dropout to it as a whole. The other terms generalize to unseen senses:

    - `number` embeds the sense number, such as `.01`.
    - `features` embeds the sense's features from the frame files (`cue_vectors`).
    - `form` embeds the word's inflection and word classes relative to the lemma (`route_vectors`).
    - `particle` combines the hidden state and the distance of a phrasal verb's particle.

    Args:
        vocab: Has the senses and their features.
        head_name: The name of the SRL head, which selects the namespaces.
        lexicon: Supplies the candidates.
        input_dim: The size of the hidden states.
        dim: The size of `q` and of the embeddings.
    """

    # Shape: (num_senses,). The id of each sense's number.
    numbers: Tensor
    # Shape: (num_senses, max_features). The feature ids of each sense; 0 for padding.
    cues: Tensor

    def __init__(
        self, vocab: Vocabulary, head_name: str, lexicon: Lexicon, input_dim: int, dim: int = 64
    ) -> None:
        super().__init__()
        self._lexicon = lexicon
        self._sense_ids = vocab.get_token_to_index_vocabulary(get_sense_namespace(head_name))
        self._sense_names = list(self._sense_ids)
        numbers = [name.rpartition(".")[2] if "." in name else "" for name in self._sense_names]
        number_ids = {number: index for index, number in enumerate(dict.fromkeys(numbers))}
        feature_ids = vocab.get_token_to_index_vocabulary(get_sense_feature_namespace(head_name))

        self.projection = nn.Linear(input_dim, dim)
        self.sense_vectors = nn.Embedding(len(self._sense_names), dim)
        self.number_vectors = nn.Embedding(len(number_ids), dim)
        self.cue_vectors = nn.EmbeddingBag(1 + len(feature_ids), dim, mode="sum", padding_idx=0)
        self.route_vectors = nn.Embedding(len(_INFLECTION_IDS) * 2 ** len(_WORD_CLASSES), dim)
        self.distance_vectors = nn.Embedding(2 + _MAX_PARTICLE_DISTANCE, dim)
        self.particle = nn.Linear(input_dim, dim, bias=False)
        self.forget = nn.Dropout(_SENSE_EMBEDDING_DROPOUT)
        for name, parameter in self.named_parameters():
            if not name.startswith("projection."):
                nn.init.normal_(parameter, std=0.01)

        device = self.projection.weight.device
        sense_numbers = torch.tensor([number_ids[number] for number in numbers], device=device)
        self.register_buffer("numbers", sense_numbers, persistent=False)
        feature_table = self._build_feature_table(feature_ids)
        self.register_buffer("cues", feature_table.to(device), persistent=False)

    def _build_feature_table(self, feature_ids: dict[str, int]) -> Tensor:
        """Return 1 + the id of each sense's features, padded to (num_senses, max_features)."""
        rows = []
        for name in self._sense_names:
            features = self._lexicon.senses.get(name, {}).get("cues", "").split()
            rows.append(
                [feature_ids[feature] + 1 for feature in features if feature in feature_ids]
            )
        table = torch.zeros(len(rows), max(1, *map(len, rows)), dtype=torch.long, device="cpu")
        for table_row, row in zip(table.numpy(), rows, strict=True):
            table_row[: len(row)] = row
        return table

    def _embed_senses(self, sense_ids: Tensor) -> Tensor:
        """Return `sense + number + features`, of shape (len(sense_ids), dim)."""
        feature_ids = self.cues[sense_ids]
        scales = (feature_ids > 0).sum(1, keepdim=True).clamp(min=1).rsqrt()
        vectors = self.sense_vectors(sense_ids) * self.forget(torch.ones_like(scales))
        vectors = vectors + self.number_vectors(self.numbers[sense_ids])
        return vectors + self.cue_vectors(feature_ids) * scales

    def _find_candidates(self, batch: SentenceBatch, predicate: Predicate) -> list[Candidate]:
        """Return the lexicon's candidates, or a single new sense if it has none."""
        example = batch.examples[predicate.sentence_index]
        word_index = predicate.frame.index
        lemma = example.lemmas[word_index]
        candidates = self._lexicon.find_candidates(example.sentence.words, word_index, lemma)
        if candidates:
            return candidates
        return [Candidate(self._lexicon.create_sense_name(lemma), classes=_UNKNOWN_WORD_CLASSES)]

    def forward(
        self,
        states: Tensor,
        row_indices: Tensor,
        predicates: Sequence[Predicate],
        batch: SentenceBatch,
    ) -> SenseScores:
        """Score the candidate senses of each predicate.

        Args:
            states: Shape (num_rows, num_words, input_dim). The encoder's output.
            row_indices: Shape (num_predicates,). Each predicate's row in `states`.
            predicates: The predicates.
            batch: Their sentences.
        """
        device = row_indices.device
        candidates = [self._find_candidates(batch, predicate) for predicate in predicates]
        table = [
            (predicate_index, column, *self._encode_candidate(candidate, predicate.frame.index))
            for predicate_index, predicate in enumerate(predicates)
            for column, candidate in enumerate(candidates[predicate_index])
        ]
        # Shape: (total_num_candidates,) each
        predicate_indices, columns, sense_ids, form_ids, particle_indices, distance_ids = (
            torch.tensor(table, device=device).T
        )
        word_indices = torch.tensor([frame.index for _, frame in predicates], device=device)
        flat_states = states.flatten(0, 1)
        row_offsets = row_indices * states.size(1)
        queries = self.projection(flat_states.index_select(0, row_offsets + word_indices))

        unique_sense_ids, inverse_indices = sense_ids.unique(return_inverse=True)
        vectors = self._embed_senses(unique_sense_ids).index_select(0, inverse_indices)
        vectors = vectors + self.route_vectors(form_ids) + self.distance_vectors(distance_ids)
        phrasal_indices = distance_ids.nonzero().squeeze(1)
        particle_offsets = (row_offsets[predicate_indices] + particle_indices)[phrasal_indices]
        particle_vectors = self.particle(flat_states.index_select(0, particle_offsets))
        vectors = vectors.index_add(0, phrasal_indices, particle_vectors.to(vectors.dtype))
        scores = (vectors * queries.index_select(0, predicate_indices)).sum(1).float()

        shape = len(predicates), max(map(len, candidates))
        scores = scores.new_full(shape, -torch.inf).index_put((predicate_indices, columns), scores)
        sense_ids = sense_ids.new_zeros(shape).index_put((predicate_indices, columns), sense_ids)
        return SenseScores(candidates, sense_ids, scores.log_softmax(dim=1), queries)

    def _encode_candidate(self, candidate: Candidate, word_index: int) -> tuple[int, int, int, int]:
        """Return the sense id, the form id, the particle's word index and its distance id.

        Without a particle, the last two are the predicate's `word_index` and 0.
        """
        sense, particles, inflection, word_classes = candidate
        is_unknown = word_classes == _UNKNOWN_WORD_CLASSES
        sense_id = _UNKNOWN_SENSE_ID if is_unknown else self._sense_ids[sense]
        # The inflection id, followed by one bit per word class.
        form_id = _INFLECTION_IDS[inflection]
        for word_class in _WORD_CLASSES:
            form_id = 2 * form_id + int(word_class in word_classes)
        if not particles:
            return sense_id, form_id, word_index, 0
        distance = min(max(particles[0] - word_index, 0), _MAX_PARTICLE_DISTANCE)
        return sense_id, form_id, particles[0], 1 + distance

    def _score_all_senses(self, queries: Tensor) -> Tensor:
        """Score every sense in the vocabulary. Column 0 is the sense with `_FIRST_SENSE_ID`."""
        sense_ids = torch.arange(_FIRST_SENSE_ID, len(self._sense_names), device=queries.device)
        return (queries @ self._embed_senses(sense_ids).T).float()

    def compute_loss(self, scores: SenseScores, gold_senses: Sequence[str | None]) -> Tensor:
        """Return the summed negative log-likelihood of the `gold_senses` that are candidates.

        Unless senses are named `lemma.NN`, a softmax loss over the whole vocabulary is added.
        """
        ids = [self._sense_ids.get(sense or "", -1) for sense in gold_senses]
        gold_ids = torch.tensor(ids, device=scores.ids.device)
        is_gold = scores.ids == gold_ids.unsqueeze(1)
        has_gold = is_gold.any(dim=1)
        log_probabilities = scores.log_probabilities[has_gold]
        loss = -log_probabilities.masked_fill(~is_gold[has_gold], -torch.inf).logsumexp(dim=1).sum()
        if self._lexicon.naming == "numbered":
            return loss
        targets = torch.where(gold_ids >= _FIRST_SENSE_ID, gold_ids - _FIRST_SENSE_ID, IGNORE_INDEX)
        logits = self._score_all_senses(scores.queries)
        return loss + nn.functional.cross_entropy(logits, targets, reduction="sum")

    @torch.no_grad()
    def decode(
        self, scores: SenseScores, given_senses: Sequence[str | None]
    ) -> list[SensePrediction]:
        """Return each predicate's entry in `given_senses`, or else its most probable sense.

        If senses are not named after lemmas, a word that the lexicon lacks may get any sense.
        """
        probabilities = scores.log_probabilities.exp().tolist()
        rows = zip(scores.candidates, probabilities, given_senses, strict=True)
        predictions = [_select_sense(*row) for row in rows]
        is_unknown = [
            candidates[0].classes == _UNKNOWN_WORD_CLASSES for candidates in scores.candidates
        ]
        if self._lexicon.naming == "free" and any(is_unknown):
            best = self._score_all_senses(scores.queries).softmax(dim=1).max(dim=1)
            pairs = zip(best.values.tolist(), best.indices.tolist(), strict=True)
            for index, (probability, column) in enumerate(pairs):
                if is_unknown[index] and not given_senses[index]:
                    name = self._sense_names[_FIRST_SENSE_ID + column]
                    predictions[index] = SensePrediction(name, probability, ())
        return predictions


def _select_sense(
    candidates: Sequence[Candidate], probabilities: Sequence[float], given_sense: str | None
) -> SensePrediction:
    """Return `given_sense`, or else the sense whose candidates have the highest total probability.

    The particles are those of its most probable candidate. `probabilities` may be padded.
    """
    scored_candidates = list(zip(probabilities, candidates, strict=False))
    totals: dict[str, float] = {}
    for probability, candidate in scored_candidates:
        totals[candidate.sense] = totals.get(candidate.sense, 0.0) + probability
    name = given_sense or max(totals, key=totals.__getitem__)
    scored_particles = (
        (probability, candidate.particles)
        for probability, candidate in scored_candidates
        if candidate.sense == name
    )
    _, particles = max(scored_particles, default=(0, ()))
    return SensePrediction(name, 1.0 if given_sense else min(totals[name], 1.0), particles)
