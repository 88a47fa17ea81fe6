from dataclasses import replace

import pytest

from srl_syntax.data import Argument, Sentence
from srl_syntax.errors import FileError
from srl_syntax.formats import read_corpus, write_corpus
from tests.support import roles

DOCUMENT = """<?xml version="1.0" encoding="UTF-8"?>
<fullTextAnnotation xmlns="http://framenet.icsi.berkeley.edu">
<header><corpus name="Toy"/></header>
<sentence ID="1">
 <text> The owl-keeper gave it up .</text>
 <annotationSet status="UNANN"><layer rank="1" name="PENN">
  <label start="1" end="3" name="dt"/><label start="5" end="14" name="nn"/>
  <label start="9" end="14" name="nn"/><label start="16" end="19" name="VVD"/>
 </layer></annotationSet>
 <annotationSet ID="7" status="MANUAL" frameName="Surrendering" luName="give up.v">
  <layer rank="1" name="Target">
   <label start="24" end="25" name="Target"/><label start="16" end="19" name="Target"/>
  </layer>
  <layer rank="1" name="FE">
   <label itype="INI" name="Recipient"/>
   <label start="1" end="14" name="Agent"/><label start="21" end="22" name="Theme"/>
  </layer>
  <layer rank="2" name="FE"><label start="21" end="22" name="Manner"/></layer>
 </annotationSet>
 <annotationSet ID="8" status="UNANN" frameName="People">
  <layer rank="1" name="Target"><label start="9" end="14" name="Target"/></layer>
  <layer rank="1" name="FE"><label start="9" end="14" name="Person"/></layer>
 </annotationSet>
 <annotationSet ID="9" status="MANUAL" frameName="Test35"/>
</sentence>
<sentence ID="2"><text>No layer &amp; no frame</text></sentence>
</fullTextAnnotation>
"""


def test_full_text_document_is_read(write, caplog):
    first, second = read_corpus(write("a.xml", DOCUMENT))
    person, surrendering = first.frames
    assert first.words == ("The", "owl-keeper", "gave", "it", "up", ".")
    assert (surrendering.index, roles(surrendering)) == (2, [("Agent", 0, 2), ("Theme", 3, 4)])
    assert surrendering.marks == (Argument("V", 2, 3), Argument("C-V", 4, 5))
    assert (person.annotated, person.index, roles(person)) == (False, 1, [("Person", 1, 2)])
    assert second.words == ("No", "layer", "&", "no", "frame")
    for warning in ("not spans: 1", "not read: 1", "whole words: 2", "no target: 1"):
        assert warning in caplog.text


def test_only_a_changed_frame_is_rewritten(write, tmp_path):
    first, second = read_corpus(write("a.xml", DOCUMENT))
    changed = replace(first.frames[0], arguments=(Argument("Age", 0, 1),), annotated=True)
    sentences = [replace(first, frames=(changed, first.frames[1])), second]
    write_corpus(sentences, tmp_path / "b.xml", "framenet")
    assert list(read_corpus(tmp_path / "b.xml")) == sentences
    written = (tmp_path / "b.xml").read_text()
    for preserved_text in (
        'itype="INI"',
        'name="Manner"',
        'ID="8"',
        "Test35",
        '<corpus name="Toy"',
    ):
        assert preserved_text in written


def test_exemplars_take_their_frame_from_the_lexical_unit(write):
    text = DOCUMENT.replace(' frameName="Surrendering"', "").replace(
        "fullTextAnnotation", "lexUnit"
    )
    first, _ = read_corpus(write("a.xml", text.replace("<lexUnit", '<lexUnit frame="Quitting"')))
    assert [frame.sense for frame in first.frames] == ["People", "Quitting"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DOCUMENT.replace("&amp;", "&"), ":26: not well-formed XML"),
        (DOCUMENT.replace('start="21"', 'start="x"'), ":4: the label Theme has offsets 'x'"),
        (DOCUMENT.replace("fullTextAnnotation", "frame"), ":2: XML with the root <frame>"),
    ],
)
def test_errors_name_the_line(write, text, message):
    path = write("bad.xml", text)
    with pytest.raises(FileError) as error:
        list(read_corpus(path, "framenet"))
    assert str(error.value).startswith(f"{path}{message}")


def test_decomposed_accents_do_not_shift_labels(write, tmp_path):
    write_corpus([Sentence(("Zo\u00eb", "left", "it"))], tmp_path / "a", "framenet")
    path = write("b", (tmp_path / "a").read_text().replace("\u00eb", "e\u0308"))
    assert next(read_corpus(path)).words == ("Zo\u00eb", "left", "it")
