"""The `Lexicon` class: one sense inventory, as JSON-serializable data."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple, TypedDict

from srl_syntax.data import Style
from srl_syntax.data.normalization import normalize_token
from srl_syntax.data.roles import get_core_number
from srl_syntax.lexicon.inflection import generate_english_lemmas
from srl_syntax.lexicon.spelling import americanize

Naming = Literal["numbered", "lemma", "free"]
# If a particle occurs several times in a sentence, only the nearest occurrences are candidates.
_MAX_PARTICLE_OCCURRENCES = 3


class Sense(TypedDict, total=False):
    """The frame-file data of a PropBank roleset or a FrameNet frame.

    Attributes:
        meaning: Its gloss.
        roles: Maps each core role number, or frame element name, to its description, which may be
            empty. Without this key the roles are unknown.
        cues: Space-separated words from its gloss, roles and examples. They are the features that
            distinguish senses unseen in training.
    """

    meaning: str
    roles: dict[str, str]
    cues: str


class Candidate(NamedTuple):
    """A candidate sense of a word in its sentence.

    Attributes:
        sense: The sense's name, such as `lay_off.02`.
        particles: The indices of the other words that the sense requires, such as `off`.
        inflection: The word's inflection relative to the sense's lemma, or empty if unknown.
        classes: The parts of speech with which that lemma has the sense: a subset of `vnj`, for
            verb, noun and adjective.
    """

    sense: str
    particles: tuple[int, ...] = ()
    inflection: str = ""
    classes: str = ""


def normalize_lemma(lemma: str) -> str:
    """Return the key of `lemma` in `Lexicon.lemmas`: lowercase, with underscores for spaces."""
    return "_".join(lemma.lower().split()) or "_"


@lru_cache(maxsize=16)
def _index_words(words: tuple[str, ...]) -> Mapping[str, Sequence[int]]:
    """Map each normalized, lowercased word to its indices in `words`."""
    word_indices = defaultdict(list)
    for index, word in enumerate(words):
        word_indices[normalize_token(word).lower()].append(index)
    return dict(word_indices)


def _match_particles(
    particles: Sequence[str], words: Sequence[str], predicate_index: int
) -> Iterator[tuple[int, ...]]:
    """Yield the word indices of each match of all `particles` in `words`, excluding the predicate.

    The first particle's occurrences after the predicate come first, nearest first. Each other
    particle takes its next occurrence after the first particle, or else its last one.
    """
    word_indices = _index_words(tuple(words))
    first_indices, *other_indices = (
        [index for index in word_indices.get(particle, ()) if index != predicate_index]
        for particle in particles
    )
    if not all(other_indices):
        return
    first_indices.sort(key=lambda index: (index < predicate_index, abs(index - predicate_index)))
    for first_index in first_indices[:_MAX_PARTICLE_OCCURRENCES]:
        following_indices = (
            next((index for index in indices if index > first_index), indices[-1])
            for indices in other_indices
        )
        yield first_index, *following_indices


@dataclass
class Lexicon:
    """A sense inventory. It is stored as JSON, and `Lexicon(**data)` restores it.

    Attributes:
        style: The annotation style of the corpus.
        naming: The sense of a word without candidates: `lemma.SUFFIX` if senses are `numbered`
            after lemmas, the `lemma` itself as in Czech, or any sense if the names are `free`.
        language: If set, a word also has the senses of its other possible lemmas.
        senses: Maps each sense's name to its data.
        lemmas: Maps each normalized lemma to its entries. An entry is a sense, its space-separated
            particles, and the lemma's word classes.
        default_suffix: That `SUFFIX`: `01` in English, `1` in Finnish, or one like `a1` in Spanish.
    """

    style: Style
    naming: Naming = "numbered"
    language: str | None = None
    senses: dict[str, Sense] = field(default_factory=dict)
    lemmas: dict[str, list[list[str]]] = field(default_factory=dict)
    default_suffix: str = "01"

    def generate_lemmas(self, word: str, lemma: str) -> dict[str, str]:
        """Map `lemma` and each other possible lemma of `word` to its inflection, or to `""`."""
        inflections = {normalize_lemma(lemma): ""}
        if self.language is not None:
            form = normalize_lemma(word)
            inflections |= (
                generate_english_lemmas(form) if self.language == "en" else {form: "base"}
            )
            if "-" in form:
                inflections |= {key.replace("-", "_"): value for key, value in inflections.items()}
        return inflections

    def find_candidates(self, words: Sequence[str], index: int, lemma: str) -> list[Candidate]:
        """Return the candidate senses of `words[index]`, whose most likely lemma is `lemma`.

        A sense with particles is a candidate only if `words` contains them.
        """
        lemma = normalize_token(lemma)
        lemma_key = normalize_lemma(lemma)
        candidates: dict[tuple[str, tuple[int, ...]], Candidate] = {}
        for key, inflection in self.generate_lemmas(normalize_token(words[index]), lemma).items():
            requires_verb = key != lemma_key and inflection in ("past", "ing")
            for sense, particles, classes in self.lemmas.get(self._respell_lemma(key), ()):
                if requires_verb and classes and "v" not in classes:
                    continue
                matches = _match_particles(particles.split(), words, index) if particles else [()]
                for particle_indices in matches:
                    candidate = Candidate(sense, particle_indices, inflection, classes)
                    candidates.setdefault((sense, particle_indices), candidate)
        return list(candidates.values())

    def _respell_lemma(self, key: str) -> str:
        """Return the spelling of a lemma under which its senses are looked up or named.

        It is the American one, unless the lexicon has no frame files or they prefer `key`.
        """
        if self.language != "en" or (american := americanize(key)) == key:
            return key
        if self._has_frame_file(key):
            # PropBank has some rolesets in both spellings, such as practise.01 and practice.01.
            is_duplicate = self.naming == "numbered" and self._has_frame_file(american)
            return american if is_duplicate else key
        return american if any("roles" in sense for sense in self.senses.values()) else key

    def _has_frame_file(self, key: str) -> bool:
        """Return whether a frame file defines any sense of the lemma `key`."""
        return any("roles" in self.senses.get(entry[0], {}) for entry in self.lemmas.get(key, ()))

    def create_sense_name(self, lemma: str) -> str:
        """Return the default sense of a `lemma` that has no candidates, such as `lemma.01`."""
        lemma = normalize_token(lemma)
        if self.naming == "lemma":
            return "_".join(lemma.split())
        return f"{self._respell_lemma(normalize_lemma(lemma))}.{self.default_suffix}"

    def get_role_key(self, role: str) -> str | None:
        """Return the key of `role` in `Sense.roles`. A modifier, valid everywhere, has `None`."""
        return role if self.style == "framenet" else get_core_number(role)

    def is_role_allowed(self, sense: str | None, role: str) -> bool:
        """Return whether a predicate with `sense` can have an argument with `role`.

        If the sense's roles are unknown, a roleset allows every role and a FrameNet frame none.
        """
        known_roles = self.senses.get(sense or "", {}).get("roles")
        if known_roles is None:
            return self.style != "framenet"
        return (key := self.get_role_key(role)) is None or key in known_roles
