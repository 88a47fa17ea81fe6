"""The spaCy component `srl`."""

import pickle
import shutil
import subprocess
import sys

import pytest
import spacy
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from srl_syntax.errors import InputError, LanguageError
from srl_syntax.predictors import spacy_component

TEXT = "  The farmer sold the horse.\n\nOwls hunt voles at night."


def summarize_frames(doc):
    return [
        (frame.predicate.text, frame.sense, [(a.role, a.span.text) for a in frame.arguments][:2])
        for frame in doc._.frames
    ]


@pytest.fixture
def nlp(span_archive, tmp_path):
    assert spacy_component.factory
    nlp = spacy.blank("en")
    nlp.add_pipe("srl", config={"model": str(shutil.copy(span_archive, tmp_path / "own.tar.gz"))})
    return nlp


EXPECTED = [
    ("sold", "sell.01", [("ARG0", "The farmer"), ("ARG1", "the horse")]),
    ("hunt", "hunt.01", [("ARG0", "Owls"), ("ARG1", "voles")]),
]


def test_documents_are_labelled_in_one_batch(nlp, monkeypatch):
    model = nlp.get_pipe("srl")._labeller.model
    calls = []
    label = model.label
    monkeypatch.setattr(model, "label", lambda *arguments: calls.append(1) or label(*arguments))
    docs = list(nlp.pipe([TEXT, "", " ", TEXT]))
    assert (list(map(summarize_frames, docs)), calls) == ([EXPECTED, [], [], EXPECTED], [1])


def test_spans_align_with_spacy_tokens_and_sentences(nlp):
    words = ["The", "farmer sold", "the", "horse.", "Owls", "hunt", "voles", "at", "night."]
    sold, hunt = nlp(Doc(nlp.vocab, words))._.frames
    assert (sold.predicate.i, sold.arguments[0].span.text) == (1, "The farmer sold")
    assert (hunt.predicate.i, hunt.arguments[0].span.start) == (5, 4)
    words = ["The", "farmer", "sold", "the", "horse", "Owls", "hunt", "voles", "at", "night"]
    doc = nlp(Doc(nlp.vocab, words, sent_starts=[i in (0, 5) for i in range(10)]))
    assert summarize_frames(doc) == EXPECTED


def test_saved_pipeline_and_documents_load_without_explicit_import(nlp, tmp_path):
    DocBin(docs=[nlp(TEXT)]).to_disk(tmp_path / "docs")
    nlp.to_disk(tmp_path / "pipeline")
    (tmp_path / "own.tar.gz").unlink()
    code = f"""if True:
        import spacy, sys
        spacy.blank("en").add_pipe("srl")
        assert "allennlp" not in sys.modules
        (stored,) = spacy.tokens.DocBin().from_disk("docs").get_docs(spacy.blank("en").vocab)
        for doc in stored, spacy.load("pipeline")({TEXT!r}):
            print(*(frame.sense + frame.arguments[0].role for frame in doc._.frames))
    """
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert output == "sell.01ARG0 hunt.01ARG0\n" * 2


@pytest.fixture(scope="module")
def bundled_nlp():
    assert spacy_component.factory
    nlp = spacy.blank("en")
    nlp.add_pipe("srl", config={"model": "en-small"})
    return nlp


NEWS = "The New Zealand team beat Fiji. Fans in Suva praised the referee."
GERMAN = "Der Bürgermeister hat gestern die neue Brücke über den Fluss eröffnet."
LONG_WORD = "x" * 10_001


def serialize_frames(doc):
    return [
        (
            f.predicate.text,
            f.sense,
            f.meaning,
            [(a.role, a.span.text, a.meaning) for a in f.arguments],
        )
        for f in doc._.frames
    ]


def round_trip_doc_bin(doc, store_user_data):
    content = DocBin(docs=[doc], store_user_data=store_user_data).to_bytes()
    return next(DocBin().from_bytes(content).get_docs(Vocab()))


COPY_FUNCTIONS = {
    "json": lambda doc: Doc(Vocab()).from_json(doc.to_json()),
    "bytes": lambda doc: Doc(Vocab()).from_bytes(doc.to_bytes()),
    "doc_bin": lambda doc: round_trip_doc_bin(doc, store_user_data=False),
    "doc_bin_user_data": lambda doc: round_trip_doc_bin(doc, store_user_data=True),
    "pickle": lambda doc: pickle.loads(pickle.dumps(doc)),
    "copy": Doc.copy,
    "from_docs": lambda doc: Doc.from_docs([Doc(doc.vocab, ["Sport", ":"]), doc]),
    "as_doc": lambda doc: doc[:].as_doc(copy_user_data=True),
}


def merge_tokens(doc, *phrases):
    with doc.retokenize() as retokenizer:
        for phrase in phrases:
            start = doc.text.index(phrase)
            retokenizer.merge(doc.char_span(start, start + len(phrase)))
    return doc


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("copy_doc", COPY_FUNCTIONS.values(), ids=COPY_FUNCTIONS)
def test_frames_survive_copying_before_and_after_a_merge(bundled_nlp, copy_doc):
    expected = serialize_frames(bundled_nlp(NEWS))
    assert [frame[0] for frame in expected] == ["beat", "praised"] and all(expected[1])
    assert serialize_frames(copy_doc(bundled_nlp(NEWS))) == expected
    assert serialize_frames(merge_tokens(copy_doc(bundled_nlp(NEWS)), "New Zealand")) == expected
    # "Fiji." crosses the end of an argument, which is widened.
    doc = copy_doc(merge_tokens(bundled_nlp(NEWS), "New Zealand", "Fiji."))
    beat, praised = serialize_frames(doc)
    assert ([argument[1] for argument in beat[3]], praised) == (
        ["The New Zealand team", "Fiji."],
        expected[1],
    )


def test_span_group_follows_retokenization(bundled_nlp):
    doc = bundled_nlp(NEWS)
    expected = [(span.text, span.label_, span.id_, span.kb_id_) for span in doc.spans["srl"]]
    assert expected[3][:3] == ("praised", "V", "praise.01")
    merge_tokens(doc, "New Zealand team")
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[3], ["Fi", "ji"], heads=[doc[2], doc[2]])
        retokenizer.split(doc[7], ["S", "u", "va"], heads=[doc[2]] * 3)
    assert [(s.text, s.label_, s.id_, s.kb_id_) for s in doc.spans["srl"]] == expected


def test_part_of_a_document_has_its_own_frames(bundled_nlp):
    doc = bundled_nlp("Young fans cheered the team. Then they left.")
    part = doc[2:5].as_doc(copy_user_data=True)
    assert summarize_frames(part) == [("cheered", "cheer.02", [("ARG1", "the team")])]
    assert serialize_frames(doc[:2].as_doc(copy_user_data=True)) == []
    assert serialize_frames(doc[:6].as_doc(copy_user_data=True)) == serialize_frames(doc)[:1]
    del doc.spans["srl"]
    assert doc._.frames == []


def test_invalid_document_has_no_frames_and_warns(bundled_nlp):
    with pytest.warns(UserWarning, match="'Der Bürgermeister.* has no frames: .*not English"):
        docs = list(bundled_nlp.pipe([NEWS, GERMAN, NEWS]))
    assert [len(doc._.frames) for doc in docs] == [2, 0, 2]


def test_invalid_document_is_passed_to_error_handler(bundled_nlp, monkeypatch):
    calls = []
    monkeypatch.setattr(bundled_nlp, "default_error_handler", None)
    monkeypatch.setattr(bundled_nlp.get_pipe("srl"), "_error_handler", None)
    bundled_nlp.set_error_handler(
        lambda name, _, docs, error: calls.append((name, [d.text for d in docs], type(error)))
    )
    assert [doc.text for doc in bundled_nlp.pipe([GERMAN, NEWS, LONG_WORD])] == [NEWS]
    assert bundled_nlp(GERMAN)._.frames == []
    german_call = "srl", [GERMAN], LanguageError
    assert calls == [german_call, ("srl", [LONG_WORD], InputError), german_call]


@pytest.mark.parametrize("uses_sentencizer", [False, True])
@pytest.mark.parametrize(
    ("sentence", "expected_error"),
    [(f"See {LONG_WORD} here.", "limit"), (GERMAN, "English")],
    ids=["long", "german"],
)
def test_invalid_sentence_is_skipped_and_others_are_labelled(
    bundled_nlp, uses_sentencizer, sentence, expected_error
):
    doc = bundled_nlp.make_doc(f"{NEWS} {sentence} {NEWS} {NEWS}")
    if uses_sentencizer:
        doc = Sentencizer()(doc)
    with pytest.warns(
        UserWarning, match=f"skipped sentence at character {len(NEWS) + 1}: .*{expected_error}"
    ):
        doc = bundled_nlp(doc)
    assert [frame.predicate.text for frame in doc._.frames] == ["beat", "praised"] * 3


def test_long_sentence_of_the_pipeline_is_split(nlp):
    words = ["The", "farmer", "sold", "the", "horse", "."] * 340
    doc = nlp(Doc(nlp.vocab, words, sent_starts=[i in (0, 6) for i in range(len(words))]))
    assert [frame.predicate.i for frame in doc._.frames] == list(range(2, len(words), 6))


def test_language_setting_reaches_the_labeller(span_archive):
    component = spacy.blank("en").add_pipe(
        "srl", config={"model": str(span_archive), "language": "de"}
    )
    assert component._labeller.language == "de"
