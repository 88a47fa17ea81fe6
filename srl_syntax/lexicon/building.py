"""Building a lexicon from frame files and from the predicates of a corpus."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from srl_syntax.data import Frame, Style
from srl_syntax.data.frame import get_sense_stem
from srl_syntax.data.normalization import normalize_token
from srl_syntax.lexicon.lexicon import Lexicon, Naming, Sense, normalize_lemma

# In an idiom, these are placeholders that match any word: `lose_ones_head`.
_PLACEHOLDERS = {"ones", "one's", "oneself", "someone", "someones", "somebody", "something"}


class SenseEntry(NamedTuple):
    """A roleset or a frame, as read from a frame file.

    Attributes:
        name: The sense's name, such as `lay_off.02`.
        sense: Its gloss, roles and features.
        aliases: Its lemmas, such as `lay_off`, each with its word class: `v`, `n`, `j`, `l` for a
            light verb with its noun, or any other.
    """

    name: str
    sense: Sense
    aliases: list[tuple[str, str]]


def _is_numbered(lemma: str, sense: str) -> bool:
    """Return whether `sense` has the form `lemma.SUFFIX`."""
    return "." in sense and normalize_lemma(get_sense_stem(sense)) == lemma


def infer_naming(pairs: Collection[tuple[str, str]], style: Style) -> Naming:
    """Infer the `Lexicon.naming` of a corpus from its `(normalized lemma, sense)` `pairs`."""
    senses = {sense for _, sense in pairs}
    numbered = {sense for lemma, sense in pairs if _is_numbered(lemma, sense)}
    if 2 * len(numbered) >= len(senses):
        return "numbered"
    lemma_senses = {sense for lemma, sense in pairs if normalize_lemma(sense) == lemma}
    return "lemma" if style != "framenet" and 10 * len(lemma_senses) >= len(senses) else "free"


def infer_default_suffix(pairs: Iterable[tuple[str, str]]) -> str | None:
    """Return the suffix that the most lemmas have in their most frequent sense, if any has one.

    Each lemma counts once, because an unseen lemma resembles the many rare ones.

    Args:
        pairs: The normalized lemma and the sense of each predicate in a corpus.
    """
    suffix_counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for lemma, sense in pairs:
        if _is_numbered(lemma, sense):
            suffix_counts[lemma][sense.rpartition(".")[2]] += 1
    lemma_counts = Counter(map(_get_most_frequent, suffix_counts.values()))
    return _get_most_frequent(lemma_counts) if lemma_counts else None


def _get_most_frequent(counts: Counter[str]) -> str:
    """Return the most frequent key. Ties go to the smallest, so that `01` precedes `02`."""
    return min(counts, key=lambda key: (-counts[key], key))


def create_lexicon(pairs: Collection[tuple[str, str]], style: Style) -> Lexicon:
    """Return an empty lexicon that names the senses of unseen lemmas as `pairs` name theirs."""
    lexicon = Lexicon(style, infer_naming(pairs, style))
    lexicon.default_suffix = infer_default_suffix(pairs) or lexicon.default_suffix
    return lexicon


def update_naming(lexicon: Lexicon, pairs: Collection[tuple[str, str]]) -> None:
    """Make a source model's `lexicon` name unseen lemmas' senses as the fine-tuning `pairs` do.

    A suffix of the current format (`02` for `01`) changes nothing: a few more predicates of one
    inventory are a worse sample of it than the source model's data.
    """
    if not pairs or (naming := infer_naming(pairs, lexicon.style)) == "free":
        return
    lexicon.naming = naming
    suffix = infer_default_suffix(pairs)
    if suffix and _get_suffix_format(suffix) != _get_suffix_format(lexicon.default_suffix):
        lexicon.default_suffix = suffix


def _get_suffix_format(suffix: str) -> str:
    """Return `00` for `02`, and `a0` for `b1`."""
    return re.sub(r"\D", "a", re.sub(r"\d", "0", suffix))


def _add_lemma_entry(
    lexicon: Lexicon, lemma: str, sense: str, particles: Sequence[str], word_class: str
) -> None:
    """Make `sense` a candidate of `lemma`, as a `word_class`, in sentences with the `particles`."""
    if not particles and lexicon.naming == "numbered":
        # `turn` alone is an alias of turn_on.13, but that sense still requires its `on`.
        first_word, *other_words = get_sense_stem(sense).lower().split("_")
        particles = other_words if first_word == lemma else ()
    required = " ".join(word for word in particles if word and word not in _PLACEHOLDERS)
    entries = lexicon.lemmas.setdefault(lemma, [])
    entry = next((entry for entry in entries if entry[:2] == [sense, required]), None)
    if entry is None:
        entry = [sense, required, ""]
        entries.append(entry)
    if word_class in ("v", "n", "j") and word_class not in entry[2]:
        entry[2] += word_class


def add_entries(lexicon: Lexicon, entries: Iterable[SenseEntry]) -> None:
    """Add frame-file `entries` to `lexicon`. The first definition of a sense takes precedence."""
    # PropBank's aliases are English lemmas, so they do not apply to a corpus in another language.
    uses_aliases = lexicon.style == "framenet" or lexicon.naming == "numbered"
    for name, sense, aliases in entries:
        if "roles" in lexicon.senses.get(name, {}) and "cues" in lexicon.senses[name]:
            continue
        lexicon.senses[name] = sense | lexicon.senses.get(name, {})
        if not uses_aliases:
            continue
        if all(word_class == "l" for _, word_class in aliases):
            aliases = [(get_sense_stem(name), "")] if lexicon.naming == "numbered" else []
        for alias, word_class in aliases:
            lemma = normalize_lemma(alias)
            _add_lemma_entry(lexicon, lemma, name, (), word_class)
            first_word, *particles = lemma.split("_")
            if first_word and particles and word_class != "l":
                _add_lemma_entry(lexicon, first_word, name, particles, word_class)


def add_predicate(lexicon: Lexicon, words: Sequence[str], frame: Frame, lemma: str) -> bool:
    """Add the sense of a corpus `frame` to the candidates of `lemma`, and its roles to the sense.

    Returns:
        Whether the sense is now a candidate of the predicate: not if `words` lacks its particle.
    """
    name = str(frame.sense)
    sense = lexicon.senses.setdefault(name, {})
    if lexicon.style == "framenet":
        sense.setdefault("roles", {})
    if "roles" in sense:
        for argument in frame.arguments:
            if key := lexicon.get_role_key(argument.role):
                sense["roles"].setdefault(key, "")

    def is_candidate() -> bool:
        candidates = lexicon.find_candidates(words, frame.index, lemma)
        return any(candidate.sense == name for candidate in candidates)

    if is_candidate():
        return True
    verb, _, particle = get_sense_stem(name).lower().partition("_")
    word = normalize_token(words[frame.index])
    possible_lemmas = lexicon.generate_lemmas(word, normalize_token(lemma))
    is_phrasal = lexicon.naming == "numbered" and particle and verb in possible_lemmas
    lemma_key = verb if is_phrasal else normalize_lemma(normalize_token(lemma))
    _add_lemma_entry(lexicon, lemma_key, name, (), "")
    return is_candidate()
