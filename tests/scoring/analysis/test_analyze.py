"""The analyses of one sentence, checked against explicit expected values."""

import json
from dataclasses import replace

import pytest

from srl_syntax.data import Argument, DependencyTree, Frame, Sentence
from srl_syntax.formats import write_corpus
from srl_syntax.formats.treebank import parse_tree
from srl_syntax.scoring import Counts, score_corpora
from srl_syntax.scoring.analysis.comparison import compare_systems
from srl_syntax.scoring.analysis.summary import summarize_comparison
from srl_syntax.scoring.analysis.systems import score_system
from srl_syntax.syntax.conversion import to_style
from tests.support import random_sentence, seeded


def build_frames(*specs):
    """Each of `specs` is a predicate index, followed by `(role, start, end)` tuples."""
    return [Frame(i, "a.01", tuple(Argument(*span) for span in spans)) for i, *spans in specs]


GOLD = replace(
    parse_tree(
        "(TOP (S (NP (NNP Mira)) (VP (VBD made) "
        "(NP (DT a) (NN sale) (PP (IN of) (NNS owls))) (NN today))))"
    ),
    dependencies=DependencyTree(
        (2, 0, 4, 2, 6, 4, 2), ("nsubj", "root", "det", "obj", "case", "nmod", "obl")
    ),
    frames=build_frames(
        (1, ("ARG0", 0, 1), ("ARG1", 2, 6), ("ARGM-TMP", 6, 7)), (3, ("ARG0", 0, 1), ("ARG1", 4, 6))
    ),
    document="news/1",
)
# One span is too short, one role is wrong and one is missed. Its trees attach "of owls" to "made".
SYSTEM = replace(
    parse_tree(
        "(TOP (S (NP (NNP Mira)) (VP (VBD made) "
        "(NP (DT a) (NN sale)) (PP (IN of) (NNS owls)) (NN today))))"
    ),
    dependencies=replace(GOLD.dependencies, heads=(2, 0, 4, 2, 6, 2, 2)),
    frames=build_frames(
        (1, ("ARG0", 0, 1), ("ARG1", 2, 4), ("ARGM-LOC", 6, 7)), (3, ("ARG1", 4, 6))
    ),
)


@pytest.fixture
def analyze(cli, tmp_path):
    def analyze(gold, systems, *flags):
        for name, sentence in {"gold": gold, **systems}.items():
            write_corpus([sentence], tmp_path / name, "srl_jsonl")
        paths = [tmp_path / name for name in ("gold", *systems)]
        status, _, errors = cli("analyze", *paths, "--output", tmp_path / "a.html", *flags)
        assert status == 0, errors
        return json.loads((tmp_path / "a.json").read_text())

    return analyze


def get_count_tuple(counts):
    return counts["correct"], counts["predicted"], counts["gold"]


def test_results_match_the_expected_values(analyze):
    results = analyze(GOLD, {"system": SYSTEM, "oracle": GOLD}, "--groups", "[a-z]+")
    actual = {
        name: [(group, *get_count_tuple(row["system"])) for group, row in groups.items()]
        for name, groups in results["breakdowns"].items()
    }
    assert actual == {
        "role": [
            ("ARG0", 1, 1, 2),
            ("ARG1", 1, 2, 2),
            ("ARGM-LOC", 0, 1, 0),
            ("ARGM-TMP", 0, 0, 1),
        ],
        "predicate": [("verbal", 1, 3, 3), ("nominal", 1, 1, 2)],
        "predicate_and_role": [
            *(("verbal ARG0", 1, 1, 1), ("verbal ARG1", 0, 1, 1), ("verbal ARGM-*", 0, 1, 1)),
            *(("nominal ARG0", 0, 0, 1), ("nominal ARG1", 1, 1, 1)),
        ],
        "distance": [("1", 2, 3, 3), ("3-4", 0, 0, 1), ("5-7", 0, 1, 1)],
        "length": [("1-10", 2, 4, 5)],
        "mirroring": [("mirror", 2, 4, 4), ("other", 0, 0, 1)],
        "document": [("news", 2, 4, 5)],
    }
    system_results = results["systems"]["system"]
    assert {tuple(row.values()) for row in system_results["errors"]} == {
        ("wrong role", "ARGM-TMP", "ARGM-LOC", 1),
        ("wrong boundaries", "ARG1", "ARG1", 1),
        ("missed", "ARG0", None, 1),
    }
    assert system_results["syntax"]["las"] == pytest.approx(
        {"quality": 6 / 7, "ratio": 4 / 9 * 7 / 6}
    )
    assert system_results["syntax"]["bracket_f1"] == pytest.approx(
        {"quality": 0.8, "ratio": 4 / 9 / 0.8}
    )
    # The short span has the correct head.
    assert [get_count_tuple(counts) for counts in system_results["styles"].values()] == [
        (2, 4, 5),
        (3, 4, 5),
    ]
    (difference,) = results["differences"]
    assert [difference[key] for key in ("f1", "low", "high")] == pytest.approx([5 / 9, -1, 1])
    assert results["disagreements"] == [0]

    curves = {
        name: [(p["coverage"], p["reduction"]) for p in points]
        for name, points in results["pruning"].items()
    }
    # Of 14 words, order 1 keeps 4 for "made" and 6 for "sale". Four arguments are children.
    assert curves["k_order"][0] == pytest.approx((1, 4 / 14))
    assert curves["syn_rule"][:2] == [pytest.approx((4 / 5, 9 / 14)), pytest.approx((1, 7 / 14))]
    # Seven words and four longer phrases, of 28 spans.
    assert curves["constituent"] == [pytest.approx((1, 17 / 28))]


def test_span_system_is_comparable_with_dependency_system(analyze):
    heads = to_style(GOLD, "dependency")
    systems = analyze(heads, {"spans": SYSTEM, "heads": heads})["systems"]
    assert [get_count_tuple(system["arguments"]) for system in systems.values()] == [
        (3, 4, 5),
        (5, 5, 5),
    ]


def test_analysis_works_without_syntax(analyze):
    results = analyze(Sentence(GOLD.words, GOLD.frames), {"system": SYSTEM})
    system_results = results["systems"]["system"]
    assert (results["pruning"], system_results["syntax"], system_results["styles"]) == ({}, {}, {})
    assert results["disagreements"] == [0] and "mirroring" not in results["breakdowns"]


@pytest.mark.parametrize("style", ["span", "dependency", "framenet"])
def test_each_breakdown_sums_to_the_official_totals(style):
    gold, system = [], []
    for rng in seeded(60):
        gold.append(random_sentence(rng, style, ["tags", "dependencies", "constituents"]))
        while len(other := random_sentence(rng, style, [])) != len(gold[-1]):
            pass
        system.append(replace(gold[-1], frames=gold[-1].frames[:1] + other.frames))
    total = score_corpora(gold, system).arguments
    results = compare_systems(gold, [score_system("a", gold, system)])
    assert 0 < total.correct < total.gold
    for groups in results["breakdowns"].values():
        assert (
            sum((Counts(*get_count_tuple(row["a"])) for row in groups.values()), Counts()) == total
        )
    errors = results["systems"]["a"]["errors"]
    for side, count in (("gold", total.gold), ("predicted", total.predicted)):
        assert sum(e["count"] for e in errors if e[side]) == count - total.correct


def test_distance_of_discontinuous_argument_uses_nearest_segment(analyze):
    gold = replace(GOLD, frames=build_frames((3, ("ARG1", 0, 1), ("C-ARG1", 5, 7))))
    assert list(analyze(gold, {"system": gold})["breakdowns"]["distance"]) == ["2"]


def test_systems_get_short_names(cli, tmp_path):
    for name in ("gold", "runs/plain/dev.jsonl", "runs/gcn/dev.jsonl"):
        write_corpus([GOLD], tmp_path / name, "srl_jsonl")
    cli("analyze", tmp_path / "gold", *tmp_path.glob("runs/*/*"), "--output", tmp_path / "a.html")
    assert json.loads((tmp_path / "a.json").read_text())["systems"].keys() == {"plain", "gcn"}


def test_an_input_is_not_overwritten(cli, tmp_path):
    write_corpus([GOLD], gold := tmp_path / "a.json", "srl_jsonl")
    status, _, errors = cli("analyze", gold, gold, "--output", tmp_path / "a.html")
    assert status == 1 and "name another output" in errors


@pytest.mark.parametrize("name", ["a.pdf", "a.md", "a.json", "a.html.gz"])
def test_output_name_of_another_format_is_rejected(cli, tmp_path, name):
    write_corpus([GOLD], gold := tmp_path / "gold", "srl_jsonl")
    status, _, errors = cli("analyze", gold, gold, "--output", tmp_path / name)
    assert status == 1 and f"{name}: the report is HTML" in errors
    assert list(tmp_path.iterdir()) == [gold]


def summarize_systems(documents, **error_counts):
    """Summarize systems that are wrong in the given number of first sentences."""
    gold = [replace(GOLD, document=document) for document in documents]
    systems = [
        score_system(name, gold, [SYSTEM] * count + gold[count:])
        for name, count in error_counts.items()
    ]
    return summarize_comparison(compare_systems(gold, systems))


@pytest.mark.parametrize(
    ("error_counts", "opening", "conclusion"),
    [
        ({"a": 10, "b": 0}, "b is better than a, by 26.3 points", "beyond chance"),
        ({"a": 0, "b": 10}, "a is better than b, by 26.3 points", "95% interval is +"),
        ({"a": 3, "b": 2}, "b scores above a", "may be chance: its 95% interval is -"),
        ({"a": 3, "b": 3}, "a and b are tied", ""),
        ({"a": 0}, "a has an argument F1 of 100.0.", ""),
    ],
)
def test_summary_names_the_winner_and_the_significance(error_counts, opening, conclusion):
    paragraph = summarize_systems([None] * 20, **error_counts)[0]
    assert paragraph.startswith(opening) and conclusion in paragraph


def test_summary_reports_insufficient_data_for_one_sentence():
    assert summarize_systems([None], a=1, b=0)[0].endswith(
        "the gold has too few sentences to tell."
    )


@pytest.mark.parametrize(
    ("documents", "expected"),
    [("xxyz", "3 documents"), ("xxxx", "4 sentences"), ([None] * 4, "4 sentences")],
)
def test_summary_names_the_resampled_unit(documents, expected):
    assert f"resampling the gold's {expected}" in summarize_systems(documents, a=1, b=0)[-1]


def test_report_escapes_markup(analyze, browser, tmp_path):
    markup = "<img src=x>$^$"
    gold = replace(GOLD, words=(markup, *GOLD.words[1:]), frames=build_frames((1, (markup, 0, 1))))
    analyze(gold, {markup: replace(SYSTEM, words=gold.words), "oracle": gold})
    page = browser.new_page()
    requested_urls = []
    page.on("request", lambda request: requested_urls.append(request.url))
    page.goto((tmp_path / "a.html").as_uri())
    assert (page.locator("img, script").count(), len(requested_urls)) == (0, 1)
    for selector in ("td", "th", "h3", "dt", "svg text", ".argument b", "mark"):
        assert page.locator(selector, has_text=markup).count(), selector
    assert page.locator("svg", has_text="Words in the sentence").count() == 1


@pytest.mark.parametrize("width", [375, 1280])
def test_report_marks_errors_and_fits_the_viewport(analyze, browser, tmp_path, width):
    short_role_frames = [
        replace(f, arguments=[replace(a, role=a.role.replace("ARG", "A")) for a in f.arguments])
        for f in GOLD.frames
    ]
    analyze(
        replace(GOLD, frames=short_role_frames),
        {"a_system_with_a_long_name": SYSTEM, "b": GOLD, "c": GOLD},
    )
    page = browser.new_page(viewport={"width": width, "height": 700})
    page.goto((tmp_path / "a.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    line_counts = page.locator("th, td").evaluate_all("""(cells) => cells.map((cell) => {
        const range = document.createRange();
        range.selectNodeContents(cell);
        return range.getClientRects().length;
    })""")
    assert max(line_counts) == 1
    assert page.inner_text("h1 + * p").startswith("b and c share the highest argument F1, 100.0")
    header, total = page.get_by_role("region", name="Roles", exact=True).locator("tr").all()[:2]
    assert header.locator("th").all_inner_texts()[-2:] == ["Difference: b", "Difference: c"]
    assert total.locator("td").all_inner_texts()[1:] == [
        *("5", "44.4", "100.0", "100.0", "+55.6", "+55.6")
    ]
    assert page.locator("mark").all_inner_texts() == [
        *("missed ARG1 a sale of owls", "wrong ARG1 a sale"),
        *("missed ARGM-TMP today", "wrong ARGM-LOC today", "missed ARG0 Mira"),
    ]
    cells = page.locator("tr", has_text="ARGM-LOC").nth(2).locator("td").all_inner_texts()
    assert cells == ["ARGM-LOC", "b", "0", "0", "0", "-", "-", "-"]
