"""Every reference corpus has its published counts, and is unchanged by a round trip."""

import tarfile

import pytest

from srl_syntax.formats import read_corpus, write_corpus
from tests.support import SHARED, needs_shared

pytestmark = needs_shared

# Sentences and predicates.
EWT_COUNTS = {"train": (12_542, 40_482), "dev": (1_974, 4_977), "test": (2_062, 4_799)}
SPAN_ARGUMENT_COUNTS = {"train": 81_383, "dev": 9_580, "test": 9_329}
HEAD_ARGUMENT_COUNTS = {"train": 82_298, "dev": 9_662, "test": 9_419}
# Sentences, predicates and arguments.
EXPECTED_COUNTS = {
    **{
        f"ewt_span/{split}.gold_conll": (*EWT_COUNTS[split], SPAN_ARGUMENT_COUNTS[split])
        for split in EWT_COUNTS
    },
    **{
        f"ewt_conll_layouts/{split}.{suffix}": (*EWT_COUNTS[split], argument_counts[split])
        for split in ("dev", "test")
        for suffix, argument_counts in (
            ("conll05", SPAN_ARGUMENT_COUNTS),
            ("props", SPAN_ARGUMENT_COUNTS),
            ("conll12", SPAN_ARGUMENT_COUNTS),
            ("conll08", HEAD_ARGUMENT_COUNTS),
            ("conll09", HEAD_ARGUMENT_COUNTS),
        )
    },
    "ewt_dep/en_ewt-up-train.conllu": (12_543, 40_482, 82_298),
    "ewt_dep/en_ewt-up-dev.conllu": (2_002, 4_977, 9_662),
    "ewt_dep/en_ewt-up-test.conllu": (2_077, 4_799, 9_419),
    # Their published counts, 9,682 and 9,435, include C-V.
    "ewt_dep/en_ewt-up-dev.conllup": (2_002, 4_977, 9_662),
    "ewt_dep/en_ewt-up-test.conllup": (2_077, 4_799, 9_419),
    "finnish_propbank/fipb-ud-dev.conllu": (716, 1_589, 4_136),
    "finnish_propbank/fipb-ud-test.conllu": (648, 1_548, 4_098),
    # The published 1,785 includes three items that name no word or have no predicate.
    "up2_gold/vi_tatoeba-gold.conllup": (378, 771, 1_782),
    "up2_projected/cs_cltt-up-train.conllup": (860, 1_491, 2_969),
    "up2_projected/cs_cltt-up-dev.conllup": (129, 290, 572),
    "up2_projected/cs_cltt-up-test.conllup": (136, 279, 577),
    "up2_projected/de_gsd-up-dev.conllup": (799, 1_137, 2_718),
    "up2_projected/de_gsd-up-test.conllup": (977, 1_353, 3_251),
    "up2_projected/es_gsd-up-dev.conllup": (1_400, 2_273, 4_989),
    "up2_projected/es_gsd-up-test.conllup": (426, 808, 1_765),
    "up2_projected/ja_gsd-up-dev.conllup": (507, 608, 1_016),
    "up2_projected/ja_gsd-up-test.conllup": (543, 645, 1_023),
    "up2_projected/zh_gsd-up-dev.conllup": (500, 675, 976),
    "up2_projected/zh_gsd-up-test.conllup": (500, 653, 1_022),
}


def count_annotations(sentences):
    """Return the numbers of sentences, predicates and arguments."""
    frames = [frame for sentence in sentences for frame in sentence.frames]
    return len(sentences), len(frames), sum(len(frame.arguments) for frame in frames)


def assert_round_trip(sentences, path, layout=None):
    write_corpus(sentences, path, sentences[0].source.format, layout)
    assert list(read_corpus(path)) == sentences


@pytest.mark.parametrize("name", EXPECTED_COUNTS)
def test_counts_and_round_trip(tmp_path, name):
    sentences = list(read_corpus(SHARED / "data" / f"{name}.xz", needs=["words"]))
    assert count_annotations(sentences) == EXPECTED_COUNTS[name]
    assert_round_trip(
        sentences, tmp_path / "original_format", "merged" if "projected" in name else None
    )
    if "dev" in name:
        write_corpus(sentences, tmp_path / "jsonl", "srl_jsonl")
        assert list(read_corpus(tmp_path / "jsonl")) == sentences


@pytest.mark.slow
def test_framenet_counts_and_round_trip(tmp_path, caplog):
    with tarfile.open(SHARED / "data/framenet17/fndata-1.7.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    sentences = list(read_corpus(tmp_path / "fndata-1.7"))
    assert count_annotations(sentences) == (10_147, 28_941, 50_189)
    assert sum(not frame.annotated for sentence in sentences for frame in sentence.frames) == 770
    assert "not spans: 8,288" in caplog.text
    assert "not read: 724" in caplog.text
    assert_round_trip(sentences, tmp_path / "all.xml")
