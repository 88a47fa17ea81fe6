"""Lemmatization as classification over the suffix edit rules of the training data."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from allennlp.data import Vocabulary
from torch import Tensor

from srl_syntax.data import Sentence
from srl_syntax.data.normalization import get_common_prefix_length, normalize_token
from srl_syntax.dataset_readers.fields import SentenceBatch
from srl_syntax.models.heads.head import Head
from srl_syntax.models.heads.tags import TagHead
from srl_syntax.syntax.lemmas import correct_unknown_lemma

# A longer edit is a corpus's correction of a typo, and does not generalize.
_MAX_SUFFIX_LENGTH = 6


def extract_rule(word: str, lemma: str) -> str:
    """Return the rule that turns `word` into `lemma`, as JSON: [case, old suffix, new suffix].

    The case is `lower`, `title`, or `own` to keep that of the word.
    """
    if lemma == lemma.lower():
        case = "lower"
    elif lemma == lemma.capitalize():
        case = "title"
    else:
        case = "own"
    word = normalize_token(word).lower()
    lemma = normalize_token(lemma).lower()
    prefix_length = get_common_prefix_length(word, lemma)
    old_suffix = word[prefix_length:]
    new_suffix = lemma[prefix_length:]
    if max(len(old_suffix), len(new_suffix)) > _MAX_SUFFIX_LENGTH:
        return json.dumps([case, "", ""])
    return json.dumps([case, old_suffix, new_suffix])


def apply_rule(word: str, case: str, old_suffix: str, new_suffix: str) -> str:
    """Return the lemma of `word` under a rule from `extract_rule`. It is never empty."""
    lemma = (word[: len(word) - len(old_suffix)] + new_suffix) or word
    if case == "lower":
        return lemma.lower()
    if case == "title":
        return lemma.capitalize()
    return lemma


@Head.register("lemmas")
class LemmaHead(TagHead):
    """A lemmatizer that applies the highest-scoring edit rule that matches each word's suffix.

    The result is checked against a dictionary.
    """

    layer = "lemmas"

    def __init__(self, vocab: Vocabulary, **kwargs: Any) -> None:
        super().__init__(vocab, **kwargs)
        self._rules = list(map(json.loads, self.labels))
        rule_ids_by_suffix = defaultdict(list)
        for rule_id, (_, old_suffix, _) in enumerate(self._rules):
            rule_ids_by_suffix[old_suffix].append(rule_id)
        self._rule_ids_by_suffix = dict(rule_ids_by_suffix)

    @classmethod
    def labels_of(cls, gold: Sentence) -> Iterable[str]:
        """Return the edit rule of each word."""
        return map(extract_rule, gold.words, gold.lemmas or ())

    def get_label_set(self) -> Sequence[str]:
        """Return no labels, as lemmas are an open set."""
        return ()

    def decode(self, scores: Tensor, batch: SentenceBatch) -> list[list[str]]:
        rows = zip(batch.examples, scores.argmax(dim=2).tolist(), scores, strict=True)
        return [
            [
                self._decode_lemma(word, example.language, rule_ids[index], sentence_scores, index)
                for index, word in enumerate(map(normalize_token, example.sentence.words))
            ]
            for example, rule_ids, sentence_scores in rows
        ]

    def _decode_lemma(
        self, word: str, language: str, rule_id: int, sentence_scores: Tensor, word_index: int
    ) -> str:
        """Apply the top rule `rule_id` if it matches `word`, or else the best matching rule.

        `sentence_scores` has shape (num_words, num_rules), and `word` is its row `word_index`.
        """
        lowercase_word = word.lower()
        _, old_suffix, _ = self._rules[rule_id]
        if not lowercase_word.endswith(old_suffix):
            suffixes = {"", *(lowercase_word[-size:] for size in range(1, _MAX_SUFFIX_LENGTH + 1))}
            matching_ids = sorted(
                matching_id
                for suffix in suffixes
                for matching_id in self._rule_ids_by_suffix.get(suffix, ())
            )
            if not matching_ids:
                return word
            rule_id = matching_ids[int(sentence_scores[word_index, matching_ids].argmax())]
        lemma = apply_rule(word, *self._rules[rule_id])
        if lemma.lower() == lowercase_word:
            return lemma
        return correct_unknown_lemma(word, lemma, language)
