import json
import re
import shutil
from pathlib import Path

import pytest

from srl_syntax.training.study.hypothesis_tests import HypothesisTester
from srl_syntax.training.study.plan import (
    Claim,
    Column,
    Contrast,
    Gains,
    Plan,
    Run,
    Section,
    read_plan,
)
from srl_syntax.training.study.report import MarkdownReport
from srl_syntax.training.study.results import Results
from srl_syntax.training.study.run_statistics import RunStatistics
from tests.support import ROOT

RUN = {"name": "a", "arguments": {"corpus": "toy_span"}, "splits": {"dev": "x"}}


def create_section_fields(**fields):
    return {"sections": [{"title": "T", "runs": ["a"]} | fields]}


def create_column_fields(**fields):
    return create_section_fields(columns=[{"title": "C", "split": "dev"} | fields])


def create_contrast_fields(**fields):
    contrast = {"plus": ["a"], "minus": ["a"]} | fields
    return create_section_fields(claims=[{"text": "C", "contrasts": [contrast]}])


@pytest.mark.parametrize("name", ["ewt", "papers", "tuned"])
def test_every_run_of_a_bundled_plan_has_a_valid_config_and_a_section(name):
    plan = read_plan(ROOT / f"training_config/plans/{name}.jsonnet")
    assert {run.name for run in plan.runs} == {n for s in plan.sections for n in s.runs}
    configs = [job.config for job in (*plan.steps, *plan.runs) if job.config]
    models = plan.evaluate_jsonnet(f"[{','.join(f'({config}).model' for config in configs)}]")
    assert all(model["type"] for model in models)


@pytest.mark.parametrize(
    ("plan", "flags", "expected_error"),
    [
        ("{", [], "STATIC ERROR"),
        ("[]", [], "a plan must be an object"),
        ({"runs": [RUN, RUN]}, [], "the name a is used twice"),
        ({"runs": [RUN | {"name": "../a"}]}, [], "a name may contain only letters"),
        ({"runs": [RUN | {"seed": 1}]}, [], "runs[0].seed: unknown key"),
        (
            {"runs": [RUN | {"seeds": ["../1"]}]},
            [],
            "runs[0].seeds[0]: Input should be a valid integer",
        ),
        ({"runs": [RUN | {"needs": ["b"]}]}, [], "no earlier step called b"),
        ({"runs": [RUN | {"parser": "b"}]}, [], "no training step called b"),
        ({"steps": [{"name": "b"}]}, [], "b needs either"),
        ({"sections": [{"title": "T", "runs": ["b"]}]}, [], "no run called b"),
        ({"sections": [{"title": "T", "runs": [], "text": "{a / b}"}]}, [], "no run called b"),
        ({"groups": "("}, [], "unterminated"),
        ({"runs": [{"name": "a", "arguments": {}}]}, [], "runs[0].splits: required key is missing"),
        ({"runs": [RUN | {"seeds": [1, 1]}]}, [], "distinct integers, got [1, 1]"),
        ({"runs": [RUN | {"curves": ["test"]}]}, [], "runs[0]: there is no split called test"),
        ({"runs": [RUN | {"gold_trees": {"heads": "x"}}]}, [], "gold_trees.heads"),
        ({"runs": [RUN | {"published": {"T / F": 1}}]}, [], "no SECTION / COLUMN called T / F"),
        ({"runs": [RUN, RUN | {"name": "b", "function": "x"}]}, [], "b: RUNTIME ERROR"),
        ({"runs": [RUN | {"arguments": {"corpus": "none"}}]}, [], "corpus=none is not one of"),
        ({"runs": [RUN | {"overrides": {"trainr.patience": 1}}]}, [], "trainr.patience"),
        ({"split": "tset"}, [], "no split called tset"),
        ({"text": "{a - a, test}"}, [], "the run a has no split 'test', only dev"),
        (
            create_column_fields(score="oficial"),
            [],
            "sections[0].columns[0].score: must be one of given,",
        ),
        (create_column_fields(score="distance/13+"), [], "the groups of distance are 0, 1, 2,"),
        (
            create_column_fields(score="pruning/k_order/3/recall"),
            [],
            "got 'pruning/k_order/3/recall'",
        ),
        (create_column_fields(score="document/web"), [], "uses `document`, so set `groups`"),
        (create_column_fields(split="dev+brown"), [], "no split called brown"),
        (create_section_fields(breakdown="length"), [], "sections[0]: breakdown must be one of"),
        (
            create_section_fields(runs="a"),
            [],
            "sections[0].runs: Input should be a valid list, got 'a'",
        ),
        (create_contrast_fields(score="fonud"), [], "claims[0].contrasts[0].score: must be one of"),
        (create_contrast_fields(above="much"), [], "above: Input should be a valid number"),
        (create_contrast_fields(split="test"), [], "the run a has no split 'test'"),
        (
            create_section_fields(plot={"x_label": "x", "ticks": [0, 1], "lines": {"L": ["a"]}}),
            [],
            "the line 'L' has 1 runs for 2 ticks",
        ),
        ({}, ["--page", "table.tex"], "table.tex: the name implies a LaTeX file"),
        ({}, ["--page", "table.xlsx"], "the name implies an Excel workbook"),
        ({}, ["--only", "b"], "no run called b"),
        ({}, ["--jobs", "0"], "--jobs must be at least 1"),
        ({}, ["--force"], "name them with --only"),
    ],
)
def test_invalid_plan_gives_a_one_line_error(cli, write, tmp_path, plan, flags, expected_error):
    text = plan if isinstance(plan, str) else json.dumps({"title": "T", "runs": [RUN]} | plan)
    status, _, errors = cli("study", write("plan", text), "-s", tmp_path / "out", *flags)
    assert status == 1 and expected_error in errors and errors.count("\n") == 1
    assert not list(tmp_path.glob("out/*/job.json"))


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("corpus: { train: 't', dev: 'd' }", {"dev": "d"}),
        ("corpus: { train: 't', dev: 'd', tests: { web: 'w' } }", {"dev": "d", "web": "w"}),
        ("corpus: { train: 't', dev: 'd' }, path: 'p'", {"dev": "p/d"}),
        ("corpus: [{ train: 't', dev: 'd', folder: 'f' }, 'ewt_span']", {"dev": "f/d"}),
        ("corpus: 'toy_span', path: null", {"dev": "fixtures/dev.gold_conll"}),
    ],
)
def test_a_run_is_scored_on_the_files_of_its_corpus(write, arguments, expected):
    library = f"(import '{ROOT.as_posix()}/training_config/lib/study.libsonnet')"
    plan = read_plan(
        write("plan", f"{{ title: 'T', runs: [{library}.run('a', {{ {arguments} }})] }}")
    )
    assert plan.runs[0].splits == expected


@pytest.fixture
def create_study(tmp_path):
    """A factory of a plan and its results. Rows have counts by document only with `documents`."""

    def create_study(scores, sections=(), group="web", test_scores=None, documents=None, **plan):
        splits = {"dev": "x", "test": "x"}
        runs = [
            Run(name, {}, splits, seeds=[*range(len(seed_scores) or 1)])
            for name, seed_scores in scores.items()
        ]
        results = Results(tmp_path / "results.json")
        common_fields = {"overrides": {}, "data": "x", "syntax": "none", "hardware": "H"}
        common_fields |= {
            "seconds": 60,
            "epochs": 1,
            "breakdowns": {"document": {group: [1, 2, 3]}},
        }
        for run in runs:
            for split, split_scores in (("dev", scores), ("test", scores | (test_scores or {}))):
                for seed, f1 in enumerate(split_scores[run.name]):
                    row = common_fields | {
                        "name": run.name,
                        "config": run.config,
                        "split": split,
                        "seed": seed,
                    }
                    row |= {"correct": f1, "predicted": 100, "gold": 100}
                    results.add_rows([row | ({"documents": documents(f1)} if documents else {})])
        return Plan(tmp_path, "T", runs, sections=list(sections), groups=".", **plan), results

    return create_study


def test_estimates_and_verdicts_match_precomputed_values(create_study):
    scores = {
        "base": [69, 70, 71],
        "gcn": [74, 75, 76],
        "near": [71],
        "dev_only": [90],
        "pending": [],
    }
    statistics = RunStatistics(*create_study(scores, test_scores={"dev_only": [71]}))
    tester = HypothesisTester(statistics)
    # Both variances are 1; t(0.975, 4) = 2.776, and for two comparisons t(0.9875, 4) = 3.495.
    assert statistics.estimate_seed_variance() == pytest.approx((1, 4))
    large_gain, small_gain = Contrast(["gcn"], ["base"]), Contrast(["near"], ["base"])
    assert tester.estimate_by_split(large_gain)["test"] == pytest.approx(
        (5, 2.776 * (2 / 3) ** 0.5), abs=1e-3
    )
    assert tester.estimate_by_split(small_gain, 2)["dev"] == pytest.approx(
        (1, 3.495 * (4 / 3) ** 0.5), abs=1e-3
    )
    loss, missing = Contrast(["base"], ["gcn"]), Contrast(["pending"], ["base"])
    for contrasts, verdict in [
        ([large_gain], "holds"),
        ([Contrast(["dev_only"], ["base"])], "cannot tell"),
        ([large_gain, small_gain], "cannot tell"),
        ([large_gain, missing], "cannot tell"),
        ([large_gain, loss, missing], "does not hold"),
        ([Contrast(["base"], ["gcn"], above=-8)], "holds"),
    ]:
        assert tester.evaluate_claim(Claim("", contrasts)) == verdict


def test_gain_from_a_single_document_is_inconclusive(create_study):
    def distribute_evenly(f1):
        return {str(n): [f1, 100, 100] for n in range(10)}

    def concentrate_in_one_document(f1):
        return distribute_evenly(50) | {"0": [50 + (f1 - 50) * 10, 100, 100]}

    scores = {"base": [49.9, 50, 50.1], "gcn": [52.9, 53, 53.1]}
    claim = Claim("", [Contrast(["gcn"], ["base"])])
    verdicts = [
        HypothesisTester(RunStatistics(*create_study(scores, documents=documents))).evaluate_claim(
            claim
        )
        for documents in (distribute_evenly, concentrate_in_one_document)
    ]
    assert verdicts == ["holds", "cannot tell"]


def test_report_text_and_plot_show_the_differences(create_study, tmp_path):
    gains = Gains("base", [("A GCN", "gcn")], [("In domain", "test")])
    plan = {"text": "It gains {gcn -\nbase, test}.", "gains": gains}
    MarkdownReport(
        *create_study({"base": [69, 70, 71], "gcn": [75]}, **plan), tmp_path / "docs/a.md"
    ).write()
    assert "It gains +5.0 ± 5.0.\n\n![" in (page := (tmp_path / "docs/a.md").read_text("utf-8"))
    assert "(../results_gains.svg)" in page and "A GCN" in read_comparable_content(
        tmp_path / "results_gains.svg"
    )


def test_the_cost_of_syntax_is_shown_with_and_without_its_parser(create_study, tmp_path):
    gains = Gains("base", [("A GCN", "gcn"), ("Heads", "heads")], [("In domain", "test")])
    scores = {"base": [69, 71], "gcn": [75], "heads": [72]}
    section = Section("S", [*scores], "It takes {heads / base}.")
    columns = [Column(score, "dev", score) for score in ("minutes", "passes", "parser_passes")]
    plan, results = create_study(
        scores, [section, Section("C", ["gcn"], columns=columns)], gains=gains
    )
    times = [{"passes": 2}, {"passes": 2.4, "parser_passes": 3}, {"passes": 3}]
    for run, run_times in zip(plan.runs, times, strict=True):
        results.add_rows([row | run_times for row in results.get_rows(run, "dev")])
    MarkdownReport(plan, results).write()
    words = read_comparable_content(tmp_path / "results_gains.svg")
    assert {"1.2 times as long (2.7 with its parser)", "1.5 times as long"} <= set(words)
    page = (tmp_path / "results.md").read_text("utf-8")
    assert "| Time | Parser's time |" in page and "| 2.4 | 3.0 |\n" in page
    assert "It takes 1.5 times as long." in page and "| `gcn` | 1.0 | 2.4 | 3.0 |" in page


def test_times_from_two_processors_are_not_compared(create_study, tmp_path):
    scores = {"base": [69, 71], "same": [72], "other": [72]}
    plan, results = create_study(scores, text="{same / base}; {other / base}.")
    for run, passes, cpu in zip(plan.runs, (2, 3, 3), "AAB", strict=True):
        results.add_rows(
            [row | {"passes": passes, "timed_on": cpu} for row in results.get_rows(run, "dev")]
        )
    MarkdownReport(plan, results).write()
    page = (tmp_path / "results.md").read_text("utf-8")
    assert "1.5 times as long; (not timed on one processor)." in page


def test_claims_are_inconclusive_without_two_seeds(create_study):
    tester = HypothesisTester(RunStatistics(*create_study({"base": [10], "gcn": [90]})))
    assert tester.evaluate_claim(Claim("", [Contrast(["gcn"], ["base"])])) == "cannot tell"


def test_markup_in_a_group_name_is_escaped(create_study, tmp_path):
    MarkdownReport(
        *create_study({"a": [50]}, [Section("G", ["a"], breakdown="document")], "<b>|\n*x _a_b__c_")
    ).write()
    escaped = "&#60;b&#62;&#124; &#42;x &#95;a_b&#95;&#95;c&#95;"
    table = f"| Run | {escaped} |\n| --- | --- |\n| `a` | 40.0 |\n"
    assert (tmp_path / "results.md").read_text().endswith(table)


def test_section_without_results_shows_a_notice(create_study, tmp_path):
    MarkdownReport(*create_study({"a": []}, [Section("G", ["a"], breakdown="document")])).write()
    assert (tmp_path / "results.md").read_text().endswith("## G\n\nNone of its runs is done.\n")


def test_section_without_runs_has_only_its_text(create_study, tmp_path):
    MarkdownReport(*create_study({"a": [50]}, [Section("Limits", [], "One corpus.")])).write()
    assert (tmp_path / "results.md").read_text().endswith("## Limits\n\nOne corpus.\n")


def read_comparable_content(path):
    """Return a file's text. For a plot, return only its labels, as coordinates vary by version."""
    text = path.read_text("utf-8")
    return re.findall(r">([^<]+)</text>", text) if path.suffix == ".svg" else text


@pytest.mark.parametrize(
    ("name", "directory", "page"),
    [
        ("ewt", "studies/survey", "studies/survey/results.md"),
        ("tuned", "studies/tuned", "docs/results.md"),
    ],
)
def test_published_report_and_plots_match_the_published_results(tmp_path, name, directory, page):
    (tmp_path / directory).mkdir(parents=True)
    results = Results(Path(shutil.copy(ROOT / directory / "results.json", tmp_path / directory)))
    MarkdownReport(
        read_plan(ROOT / f"training_config/plans/{name}.jsonnet"), results, tmp_path / page
    ).write()
    written, published = (
        {
            path.name: read_comparable_content(path)
            for path in [root / page, *(root / directory).glob("results*")]
        }
        for root in (tmp_path, ROOT)
    )
    assert written == published
