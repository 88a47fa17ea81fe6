"""NLTK's English tagger and WordNet's lemmatizer, which Li et al. (2021) use."""

from collections.abc import Collection, Sequence

from allennlp.common.checks import ConfigurationError

from srl_syntax.parsers.parser import Layers, Parser

_WORDNET_CLASSES = {"V": "v", "J": "a", "R": "r"}


@Parser.register("nltk")
class NltkParser(Parser):
    """Predicts English tags and lemmas with NLTK's perceptron tagger and WordNet.

    NLTK reads only from its own data directories, so the archive has no copy of this data.
    """

    layers = ("tags", "lemmas")

    def __init__(self) -> None:
        from nltk.stem import WordNetLemmatizer
        from nltk.tag import PerceptronTagger

        self._lemmatize = WordNetLemmatizer().lemmatize
        try:
            self._tagger = PerceptronTagger()
            # WordNet loads on first use, which two threads must not do at once.
            self._lemmatize("words")
        except LookupError as error:
            raise ConfigurationError(
                "NLTK's data is missing; install it with: "
                "python -m nltk.downloader averaged_perceptron_tagger_eng wordnet"
            ) from error

    def labels(self, layer: str) -> Collection[str]:
        return self._tagger.classes if layer == "tags" else ()

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Layers]:
        results: list[Layers] = []
        for words in sentences:
            tagged_words = self._tagger.tag([word or "_" for word in words])
            tags = [tag for _, tag in tagged_words]
            lemmas = [self._lemmatize_word(word, tag) for word, tag in tagged_words]
            results.append({"tags": tags, "lemmas": lemmas})
        return results

    def _lemmatize_word(self, word: str, tag: str) -> str:
        """Return the WordNet lemma of `word` for its Penn `tag`. A proper noun is unchanged."""
        if tag.startswith("NNP"):
            return word
        return str(self._lemmatize(word.lower(), _WORDNET_CLASSES.get(tag[:1], "n")))
