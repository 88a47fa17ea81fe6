import json
import re
import shutil
import subprocess
import tarfile
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest

from srl_syntax.data import Argument, Frame, Sentence, Source
from srl_syntax.errors import InputError
from srl_syntax.formats import read_corpus
from srl_syntax.formats.conll import brackets
from srl_syntax.scoring import Counts, ScorerCounts, score_corpora
from tests.support import FIXTURES, SHARED, needs_shared, random_nested_ranges, seeded


def parse_frame(spans, index=9, sense="go.01"):
    """Parse `spans` such as `A1 0-1, V 3`. As in srl-eval.pl, a range includes its end."""
    parsed = re.findall(r"(\S+) (\d+)(?:-(\d+))?", spans)
    arguments = (Argument(role, int(start), int(end or start) + 1) for role, start, end in parsed)
    return Frame.from_spans(index, sense, arguments)


def score_frames(gold, system, format="conll2005", **options):
    style = {"conll2005": "span", "framenet": "framenet"}.get(format, "dependency")
    base = Sentence(("w",) * 10, style=style, source=Source(format, "nowhere/at/all", 1))
    return score_corpora([replace(base, frames=gold)], [replace(base, frames=system)], **options)


@pytest.mark.parametrize(
    ("gold", "system", "counts"),
    [
        ("A1 0-1, C-A1 5-6", "A1 0-1, C-A1 5-6", (1, 1, 1)),
        ("A1 0-1, C-A1 5-6", "A1 0-1", (0, 1, 1)),
        ("A1 0-1, C-A1 5-6", "A1 0-1, A1 5-6", (0, 2, 1)),
        ("A1 0-1, C-A1 2-3", "A1 0-3", (0, 1, 1)),
        ("A1 0, A1 2, C-A1 4", "A1 0", (1, 1, 2)),
        ("A1 3-4", "C-A1 3-4", (1, 1, 1)),
        ("A0 0-1, R-A0 2", "A0 0-1", (1, 1, 2)),
        ("V 1, A1 2-3, C-V 4", "V 1, A1 2-3", (1, 1, 1)),
        ("ARG0 0, ARGM-TMP 1, R-ARG1 2, AM 3", "A0 0, AM-TMP 1, R-A1 2, AM 3", (4, 4, 4)),
    ],
)
def test_span_rules(gold, system, counts):
    assert score_frames([parse_frame(gold)], [parse_frame(system)]).official == Counts(*counts)


def test_false_predicate_changes_the_setting_name():
    gold = [parse_frame("A0 0, A1 2", index=1)]
    system = [*gold, parse_frame("A0 0", index=5)]
    end_to_end = score_frames(gold, system)
    script = score_frames(gold, system, ignore_false_predicates=True)
    assert (end_to_end.name, end_to_end.official.precision) == ("end-to-end", 2 / 3)
    assert (script.name, script.official.precision) == ("srl-eval.pl", 1)


@pytest.mark.skipif(not shutil.which("perl"), reason="srl-eval.pl needs Perl")
def test_agreement_with_srl_eval(write):
    labels = ["A0", "A1", "A1", "C-A1", "C-A1", "C-A0", "R-A0", "C-R-A0", "AM-TMP", "V", "C-V"]
    gold, system = [], []
    for rng in seeded(1500):
        sides = [[], []]
        for index in rng.sample(range(7), 2):
            spans = [Argument(rng.choice(labels), *r) for r in random_nested_ranges(rng, 0, 7, 0.8)]
            changed = [
                replace(span, role=rng.choice(labels)) if rng.random() < 0.2 else span
                for span in spans
                if rng.random() < 0.85
            ]
            for side, side_spans in zip(sides, (spans, changed), strict=True):
                if rng.random() < 0.9:
                    side.append(Frame.from_spans(index, None, side_spans))
        gold.append(Sentence(("w",) * 7, sides[0]))
        system.append(Sentence(("w",) * 7, sides[1]))

    def render_props(sentence):
        targets = ["go" if any(f.index == i for f in sentence.frames) else "-" for i in range(7)]
        rows = zip(targets, *brackets.render_role_columns(sentence), strict=True)
        return "".join(" ".join(row) + "\n" for row in rows) + "\n"

    files = [
        write(name, "".join(map(render_props, side))) for name, side in (("g", gold), ("s", system))
    ]
    script = (
        Path(find_spec("allennlp_models").origin).parent / "structured_prediction/tools/srl-eval.pl"
    )
    report = subprocess.run(["perl", script, *files], capture_output=True, text=True, check=True)
    expected = {
        role: Counts(int(correct), int(correct) + int(excess), int(correct) + int(missed))
        for role, correct, excess, missed in re.findall(
            r"(\S+) +(\d+) +(\d+) +(\d+) ", report.stdout
        )
        if role != "V"
    }
    counts = score_corpora(*map(read_corpus, files), ignore_false_predicates=True)
    assert expected["Overall"].correct > 2000
    assert {"Overall": counts.arguments, **counts.roles} == expected


@pytest.mark.parametrize(
    ("format", "gold", "system", "is_correct"),
    [
        ("conll2009", "buy.01", "sell.01", True),
        ("conll2009", "buy.01", "buy.1", True),
        ("conll2009", "take.LV", "make.LV", True),
        ("conll2009", "a.m.01", "p.m.01", False),
        ("conll2009", "v-w12f1", "v-w12f2", False),
        ("conll2008", "buy.01", "sell.01", True),
        ("conll2008", "buy.01", "buy.1", False),
        ("universal_propositions", "buy.01", "sell.01", False),
    ],
)
def test_sense_rules(format, gold, system, is_correct):
    counts = score_frames(
        [parse_frame("A0 0", sense=gold)], [parse_frame("A0 0", sense=system)], format
    )
    assert counts.official == Counts(2 if is_correct else 1, 2, 2)
    assert counts.rolesets == Counts(0, 1, 1)


def test_head_rules():
    gold = [parse_frame("ACT 0, PAT 0, C-A1 2, A1 9")]
    counts = score_frames(
        gold, [parse_frame("ACT 0, A1 2, A1 9"), parse_frame("A0 0", index=4)], "conll2009"
    )
    assert (counts.arguments, counts.senses) == (Counts(2, 4, 4), Counts(1, 2, 1))


def test_missing_predicted_sense_is_incorrect():
    assert score_frames(
        [parse_frame("")], [parse_frame("", sense=None)], "conll2009"
    ).senses == Counts(0, 1, 1)
    assert score_frames(
        [parse_frame("", sense=None)], [parse_frame("")], "conll2009"
    ).senses == Counts(0, 0, 0)


def test_frames_on_one_word_are_aligned_by_sense():
    gold = [parse_frame("A 0", sense="Hunting"), parse_frame("B 1", sense="Seeking")]
    assert score_frames(gold, gold[::-1], "framenet").official == Counts(4, 4, 4)
    assert score_frames(gold, gold[1:], "framenet").official == Counts(2, 2, 4)


def test_eval08_excludes_support_verbs():
    gold = [parse_frame("A0 0, SU 1"), parse_frame("A0 0", index=1, sense="take.SU")]
    assert score_frames(gold, [parse_frame("A0 0")], "conll2008").official == Counts(2, 2, 2)


def test_framenet_weights(write):
    elements = '<FE name="A" coreType="Core"/><FE name="B" coreType="Core-Unexpressed"/>'
    directory = write("frame/Go.xml", f"<frame>{elements}</frame>").parent
    gold = [parse_frame("A 0, A 2, B 4, C 5", sense="Go")]
    assert score_frames(gold, gold, "framenet", frames=directory).arguments == Counts(2, 2, 2)
    one_segment = score_frames(
        gold, [parse_frame("A 0, B 4", sense="Go")], "framenet", frames=directory
    )
    assert one_segment.arguments == Counts(0.5, 1.5, 2)
    other_frame = score_frames(
        gold, [parse_frame("B 4", sense="Stay")], "framenet", frames=directory
    )
    assert other_frame.official == Counts(0, 1.5, 3)
    unweighted = score_frames(gold, gold, "framenet")
    assert (unweighted.name, unweighted.arguments.gold) == ("SemEval-2007 without weights", 3)
    with pytest.raises(InputError, match="no file for the frame Stay"):
        score_frames([parse_frame("", sense="Stay")], gold, "framenet", frames=directory)


def test_merged_counts_equal_the_corpus_counts():
    gold = list(read_corpus(FIXTURES / "train.conllu"))
    system = [replace(sentence, frames=sentence.frames[1:]) for sentence in gold]
    parts = [score_corpora(gold[start::3], system[start::3]) for start in range(3)]
    assert ScorerCounts.merge(parts) == score_corpora(gold, system)


def test_alignment_error_names_the_first_difference():
    path = FIXTURES / "dev.gold_conll"
    gold = list(read_corpus(path))
    changed = replace(gold[1], words=("Mira", *gold[1].words[1:]))
    with pytest.raises(InputError) as error:
        score_corpora(gold, [gold[0], changed, *gold[2:]])
    assert str(error.value) == (
        f"{path}:10: sentence 2 differs from the gold at {path}:10: word 1 is 'Mira' against 'Lena'"
    )
    with pytest.raises(InputError, match=":10: the system ends before this sentence, after 1"):
        score_corpora(gold, gold[:1])
    with pytest.raises(InputError, match=":10: the gold ends before this sentence, after 1"):
        score_corpora(gold[:1], gold)


def test_mismatched_styles_are_rejected():
    spans, heads = (list(read_corpus(FIXTURES / name)) for name in ("dev.gold_conll", "dev.conllu"))
    with pytest.raises(InputError, match="the system marks head words"):
        score_corpora(spans, heads)
    with pytest.raises(InputError, match="the system marks spans"):
        score_corpora(heads, spans)


@needs_shared
@pytest.mark.parametrize(
    ("suffix", "arguments", "senses", "f1"),
    [
        ("conll05", [1256, 1643, 1626], None, 76.84),
        ("conll08", [1205, 1491, 1656], [720, 859, 861], 79.10),
        ("conll09", [1364, 1714, 1656], [788, 860, 861], 84.54),
        ("xml", [243, 281.5, 329.5], [217, 217, 217], 88.04),
    ],
)
def test_counts_of_the_official_scorers(cli, tmp_path, suffix, arguments, senses, f1):
    if suffix == "xml":
        with tarfile.open(SHARED / "data/framenet17/fndata-1.7.tar.xz") as archive:
            archive.extractall(tmp_path, filter="data")
    files = [SHARED / "scorer_cases" / f"{side}.{suffix}" for side in ("gold", "system")]
    _, output, _ = cli("score", *files, "--json", "--frames", tmp_path / "fndata-1.7")
    result = json.loads(output)
    assert list(result["arguments"].values())[:3] == arguments
    assert senses is None or list(result["senses"].values())[:3] == senses
    assert round(100 * result["official"]["f1"], 2) == f1


@needs_shared
@pytest.mark.parametrize(
    "system", ["ewt_conll_layouts/dev.conll05.xz", "ewt_conll_layouts/dev.props.xz"]
)
def test_ewt_scores_perfectly_across_formats(system):
    files = (SHARED / "data" / name for name in ("ewt_span/dev.gold_conll.xz", system))
    assert score_corpora(*map(read_corpus, files)).arguments == Counts(9496, 9496, 9496)
