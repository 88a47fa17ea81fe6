"""One run of each type in the papers' plan, on fixtures laid out like the licensed corpora."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from allennlp.common.params import Params, with_overrides

from srl_syntax.formats import read_corpus, write_corpus
from srl_syntax.training.study.plan import read_plan
from srl_syntax.training.study.report import MarkdownReport
from srl_syntax.training.study.results import Results
from srl_syntax.training.study.scheduler import Scheduler
from srl_syntax.training.study.scores import score_splits
from tests import corpora
from tests.models.test_configs import FixtureParser  # noqa: F401
from tests.support import ROOT, train

PAPERS_PLAN_PATH = ROOT / "training_config/plans/papers.jsonnet"
SAMPLED_RUN_NAMES = [
    "conll2009_english-sequence-k_order",
    "conll2009_english-tree-syn_rule",
    "conll2009_english-graph-none",
    "conll2009_english-graph-gcn-bert-hpsg",
    "conll2009_english-sequence-gcn-task",
    "conll2009_english-sequence-gcn-gold",
    "conll2009_english-sequence-k_order-gold-k1-faulty10",
    "conll2009_english-sequence-gcn-no_tags",
    "conll2009_czech-tree-sa_lstm",
    "conll2005-graph-none",
    "conll2005-graph-constituent",
    "conll2005-sequence-gcn-gold",
    "conll2005-sequence-gcn-baseline",
    "conll2012-tree-tree_lstm",
    "conll2005-highway-span_gcn-roberta",
    "conll2005-highway-span_gcn-gold",
    "conll2005-highway-gcn",
    "conll2012-highway-bilstm",
    "framenet15-highway-span_gcn",
]


def write_trees(file):
    spans = list(read_corpus(corpora.SPANS))
    for name in ("choe_charniak", "kitaev_klein", "gold"):
        file.with_suffix(f".{name}.trees").write_text("\n".join(map(corpora.brackets, spans)))
    unannotated = [
        replace(s, frames=(), annotated=False, source=None) for s in read_corpus(corpora.HEADS)
    ]
    for name in ("biaffine", "bist", "hpsg", "gold", "parsed"):
        write_corpus(unannotated, file.with_suffix(f".{name}.conllu"), "conllu")


def write_corpora(runs, plan):
    for run in runs:
        corpus = run.arguments["corpus"]
        for path in map(
            Path, {plan.evaluate_jsonnet(run.config)["train_data_path"], *run.splits.values()}
        ):
            if corpus.startswith("conll2009"):
                # Each row has gold and predicted columns.
                write_corpus(read_corpus(corpora.HEADS), path, "conll2009")
                rows = [line.split("\t") for line in path.read_text().split("\n")]
                for row in filter(lambda row: row[1:], rows):
                    row[3], row[5], row[9], row[11] = row[2], row[4], row[8], row[10]
                path.write_text("\n".join(map("\t".join, rows)))
            else:
                corpora.write_split(corpus, path)
            data_files = [*path.rglob("*_conll"), *path.parent.glob("fulltext/*.xml")]
            for file in data_files or [path]:
                write_trees(file)


@pytest.mark.slow
def test_sampled_runs_train_and_are_reported_with_their_published_scores(
    vector_files, tiny_encoders, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    tiny_settings = {
        "size": "tiny",
        "folders": {"conll2005": "elsewhere"},
        "tagger": {"type": "fixtures", "layers": ["tags", "lemmas"]},
        "encoders": dict.fromkeys(
            ("bert", "roberta", "xlnet", "albert"), str(tiny_encoders["bert"])
        ),
    }
    changes = f"}} + {json.dumps(tiny_settings)} + {{ files(_):: {json.dumps(vector_files)} }})"
    text = PAPERS_PLAN_PATH.read_text().replace("'../lib", f"'{ROOT}/training_config/lib")
    (tmp_path / "plan.jsonnet").write_text(text.rstrip().removesuffix("})") + changes)
    (tmp_path / "training_config").symlink_to(ROOT / "training_config")
    plan = read_plan(tmp_path / "plan.jsonnet")
    runs = [replace(run, seeds=[1]) for run in plan.runs if run.name in SAMPLED_RUN_NAMES]
    assert len(runs) == len(SAMPLED_RUN_NAMES)
    write_corpora(runs, plan)

    def run_job_in_process(self, name, job):
        config = with_overrides(job["config"], job["overrides"] | {"trainer.num_epochs": 1})
        train(
            Params(with_overrides(config, {"trainer.cuda_device": -1})), tmp_path / name / "model"
        )
        scores = score_splits(tmp_path / name, **job["scoring"])
        (tmp_path / name / "scores.json").write_text(
            json.dumps({split: metrics | {"hardware": "H"} for split, metrics in scores.items()})
        )

    monkeypatch.setattr(Scheduler, "_run_job", run_job_in_process)
    monkeypatch.setattr(Scheduler, "_select_seed_to_time", lambda *_: None)
    results = Results(tmp_path / "results.json")
    messages = []
    scheduler = Scheduler(plan, tmp_path, results, messages.append)
    assert scheduler.run(runs, False, lambda: None) == [], messages
    for run in runs:
        if run.name.endswith(("none", "bilstm")):
            expected = "none"
        elif "faulty" in run.name:
            expected = "corrupted"
        else:
            expected = "gold" if "gold" in run.name else "predicted"
        assert results.get_row(run, 1, "dev")["syntax"] == expected, run.name

    MarkdownReport(plan, results).write()
    report = (tmp_path / "results.md").read_text()
    for section in re.split("^## ", report, flags=re.M)[1:]:
        for name, cells in re.findall(r"^\| `(\S+)` \|(.*)\|$", section, re.M):
            if name in SAMPLED_RUN_NAMES and not re.search(
                "Table 1[02]|distance", section.split("\n")[0]
            ):
                assert "-" not in cells, (section.split("\n")[0], name)
    assert re.search(
        r"`conll2009_english-graph-none` \| [\d.]+ \(90.4\) \| [\d.]+ \(81.5\)", report
    )
    titles = " ".join(section.title for section in plan.sections)
    assert all(f"Table {n}:" in titles for n in range(2, 14)) and titles.count("Figure") == 2
