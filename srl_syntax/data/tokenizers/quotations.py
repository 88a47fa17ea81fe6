"""Attaching a quotation to the verb of speech that follows it: `"Why?" Ivo asked.`

The English models rarely find this argument.
"""

from dataclasses import replace

from srl_syntax.data import Argument, Frame, Sentence
from srl_syntax.data.normalization import normalize_token
from srl_syntax.data.tokenizers.attribution import SPEECH_VERB

_QUOTES = frozenset(["''", "``", *"\"'“”‘’"])
# In these rolesets the utterance is ARG2. In the others it is ARG1.
_ARG2_STEMS = frozenset(
    ["answer", "reply", "respond", "beg", "command", "implore", "order", "urge"]
)


def attach_quotation(sentence: Sentence) -> Sentence:
    """Add the opening quotation of a labelled raw-text `sentence` to its speech verb's frame."""
    words = sentence.words
    if sentence.text is None or sentence.source or _QUOTES.isdisjoint(words):
        return sentence
    start = 1 if words[0] in _QUOTES else 0
    for end in range(start + 1, len(words)):
        if words[end] in _QUOTES and words[end - 1][-1] in "?!,…":
            break
    else:
        return sentence
    # Without an opening quote at the start, the quotation must begin in an earlier sentence.
    if not start and any(
        normalize_token(word) == normalize_token(words[end]) for word in words[:end]
    ):
        return sentence
    if not any(word.isalnum() for word in words[start:end]) or _is_opening_quote(sentence, end):
        return sentence
    frames = tuple(
        _add_quotation_argument(frame, sentence, start, end) for frame in sentence.frames
    )
    return replace(sentence, frames=frames)


def _is_opening_quote(sentence: Sentence, index: int) -> bool:
    """Return whether the quote at `index` is separated from the word before it."""
    text, offsets = sentence.get_text_and_offsets()
    return text[offsets[index][0] - 1].isspace()


def _add_quotation_argument(frame: Frame, sentence: Sentence, start: int, end: int) -> Frame:
    """Add the words from `start` to the closing quote at `end`, if `frame` attributes them."""
    if frame.index <= end or not SPEECH_VERB.fullmatch(sentence.words[frame.index]):
        return frame
    speaker_starts = [argument.start for argument in frame.arguments if argument.role == "ARG0"]
    if end + 1 not in (frame.index, *speaker_starts):
        return frame
    role = "ARG2" if frame.stem in _ARG2_STEMS else "ARG1"
    if any(argument.role.startswith(role) for argument in frame.arguments):
        return frame
    argument_end = end - 1 if sentence.words[end - 1] == "," else end
    quotation = Argument(role, start, argument_end, score=frame.score)
    later_arguments = (argument for argument in frame.arguments if argument.start > end)
    return replace(frame, arguments=(quotation, *later_arguments))
