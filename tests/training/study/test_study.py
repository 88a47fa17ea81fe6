"""End-to-end tests of `srl-syntax study`, with real worker processes."""

import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from filelock import FileLock

from srl_syntax.formats import read_corpus
from srl_syntax.scoring import score_corpora
from srl_syntax.training.study.score_names import validate_score
from tests.support import FIXTURES, ROOT

PLANS = ROOT / "training_config" / "plans"
COMMAND = [Path(sys.executable).with_name("srl-syntax"), "study"]


def run_study(*arguments, cwd=ROOT):
    return subprocess.run([*COMMAND, *arguments], cwd=cwd, capture_output=True, text=True)


def read_rows(directory):
    return json.loads((directory / "results.json").read_text())["runs"]


@pytest.fixture(scope="module")
def toy_study(tmp_path_factory):
    directory = tmp_path_factory.mktemp("study")
    working_directory = tmp_path_factory.mktemp("working_directory")
    (working_directory / "fixtures").symlink_to(FIXTURES)
    (working_directory / ".allennlp_plugins").write_text("plugin")
    for name in ("plugin", "filelock"):
        (working_directory / f"{name}.py").write_text("raise SystemExit('imported unexpectedly')")
    result = run_study(PLANS / "toy.jsonnet", "-s", directory, cwd=working_directory)
    assert result.returncode == 0, result.stderr
    assert "[4/4] gcn-faulty.1" in result.stderr and "epoch 4 is done" in result.stderr
    return directory


def test_each_row_matches_the_score_of_its_saved_predictions(toy_study):
    rows = read_rows(toy_study)
    assert [(r["name"], r["seed"], r["encoder"], r["trees"], r["syntax"]) for r in rows] == [
        ("gcn", 1, "gcn", "dependency", "gold"),
        ("gcn-faulty", 1, "gcn", "dependency", "corrupted"),
        ("plain", 1, "none", None, "none"),
        ("plain", 2, "none", None, "none"),
    ]
    for row in rows:
        directory = toy_study / f"{row['name']}.{row['seed']}"
        expected = score_corpora(
            *map(read_corpus, (FIXTURES / "dev.conllu", directory / "dev.jsonl"))
        )
        counts = [row["correct"], row["predicted"], row["gold"]]
        assert (
            counts == list(vars(expected.arguments).values()) and row["f1"] == expected.arguments.f1
        )
        trainer_metrics = json.loads((directory / "model/metrics.json").read_text())
        assert row["official"] == pytest.approx(
            trainer_metrics["best_validation_f1-measure-overall"]
        )
        for groups in (*row["breakdowns"].values(), row["documents"]):
            assert list(map(sum, zip(*groups.values(), strict=True))) == counts
        for breakdown, groups in row["breakdowns"].items():
            assert all(validate_score(f"{breakdown}/{group}") for group in groups)
        assert row["seconds"] > 0 and row["found"]["gold"] == row["gold"]
        assert (row["model"], row["pruning"], row["words"]) == ("sequence", "none", "scratch")
    assert rows[0]["tree_quality"] == 1 > rows[1]["tree_quality"]
    assert (toy_study / "plain.1/dev.jsonl").read_text() != (
        toy_study / "plain.2/dev.jsonl"
    ).read_text()


def test_report_is_reproducible_from_the_results_file(toy_study, cli, tmp_path):
    shutil.copy(toy_study / "results.json", tmp_path)
    flags = "-s", tmp_path / "models", "--publish", tmp_path
    status, _, errors = cli("study", PLANS / "toy.jsonnet", *flags)
    assert (status, errors) == (0, "4 of 4 trainings are done already\n")
    for name in ("results.md", "results_1.svg", "results_2.svg"):
        assert (tmp_path / name).read_text() == (toy_study / name).read_text()
    assert (
        f"| {100 * read_rows(toy_study)[0]['f1']:.1f} |" in (toy_study / "results.md").read_text()
    )


@pytest.mark.slow
def test_study_resumes_after_a_kill_and_continues_after_a_failed_run(write, tmp_path):
    parsed = {"dev": "{dir}/dev.jsonl"}
    tiny = {"corpus": "toy_span", "size": "tiny", "tags": False}
    parse = ["fixtures/dev.gold_conll", parsed["dev"], "--parser", "recording:{dir}/lemmas.xz"]
    record = {"parser": {"type": "lemmatizer"}, "corpora": parse[:1], "to": "{dir}/lemmas.xz"}
    steps = [
        {"name": "recorded", "record": record},
        {"name": "lemmas", "parse": parse, "needs": ["recorded"]},
    ]
    runs = [
        {"name": "long", "arguments": tiny, "splits": parsed, "needs": ["lemmas"]},
        {
            "name": "bad",
            "arguments": tiny,
            "splits": {"dev": parse[0]},
            "overrides": {"train_data_path": "no"},
        },
        {"name": "unscorable", "arguments": tiny, "splits": {"dev": "missing.jsonl"}},
    ]
    runs[0]["overrides"] = {"trainer.num_epochs": 15}
    plan = {"title": "T", "steps": steps, "runs": runs}
    path, directory = write("plan.json", json.dumps(plan)), tmp_path / "study"
    with subprocess.Popen(
        [*COMMAND, path, "-s", directory], cwd=ROOT, stderr=subprocess.PIPE
    ) as process:
        while not (directory / "long.1/model/metrics_epoch_2.json").exists():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.02)
        process.send_signal(signal.SIGKILL)
    first_epoch_mtime = (directory / "long.1/model/metrics_epoch_0.json").stat().st_mtime_ns

    write("plan.json", json.dumps(plan | {"runs": runs[::-1]}))
    result = run_study(path, "-s", directory)
    assert result.returncode == 1 and result.stderr.endswith("next time: unscorable.1, bad.1\n")
    assert "missing.jsonl: no such file" in result.stderr and "no: no such file" in result.stderr
    assert not (directory / "unscorable.1/model").exists()
    assert "first: lemmas" not in result.stderr
    assert (directory / "long.1/model/metrics_epoch_0.json").stat().st_mtime_ns == first_epoch_mtime
    assert [(row["name"], row["epochs"]) for row in read_rows(directory)] == [("long", 15)]
    assert (directory / "results.md").read_text().count("not run") == 2

    runs[0]["overrides"] = {"trainer.num_epochs": 1}
    write("plan.json", json.dumps(plan))
    assert (
        "trained with other settings" in run_study(path, "-s", directory, "--only", "long").stderr
    )
    assert run_study(path, "-s", directory, "--only", "long", "--force").returncode == 0
    assert [row["epochs"] for row in read_rows(directory)] == [1]


@pytest.mark.slow
def test_jobs_run_concurrently_share_steps_and_are_timed_sequentially(
    write, tiny_encoders, tmp_path
):
    parsed = {"dev": "{dir}/dev.jsonl"}
    parse = ["fixtures/dev.gold_conll", parsed["dev"], "--parser=lemmatizer"]
    words, one_epoch = str(tiny_encoders["bert"]), {"overrides": {"trainer.num_epochs": 1}}
    call = "('dependencies', 'fixtures/dev.conllu', 'fixtures/dev.conllu', " + json.dumps(words)
    steps = [
        {"name": "lemmas", "parse": parse},
        {"name": "trees", "config": f"(import 'lib/parser.libsonnet'){call})"} | one_epoch,
    ]
    run = {"name": "a", "function": "transformer", "splits": parsed, "needs": ["lemmas", "trees"]}
    run["arguments"] = {"corpus": "toy_span", "size": "tiny", "words": words}
    runs = [
        run | one_epoch | fields for fields in ({"seeds": [1, 2], "parser": "trees"}, {"name": "b"})
    ]
    path = write("plan.json", json.dumps({"title": "T", "steps": steps, "runs": runs}))
    result = run_study(path, "-s", tmp_path, "--jobs=2")
    assert result.returncode == 0 and result.stderr.count("first: lemmas") == 1, result.stderr

    def get_modification_times(pattern):
        return sorted(path.stat().st_mtime_ns for path in tmp_path.glob(f"?.?/{pattern}"))

    assert get_modification_times("job.json")[1] < get_modification_times("scores.json")[0]
    assert get_modification_times("scores.json")[-1] < get_modification_times("timing/job.json")[0]
    assert (
        get_modification_times("timing/time.json")[0]
        <= get_modification_times("timing/job.json")[1]
    )
    timed, other, _ = sorted(read_rows(tmp_path), key=lambda row: (row["name"], row["seed"]))
    assert timed["passes"] > 1 and timed["parser_passes"] > 1 and "passes" not in other
    assert timed["timed_on"] in (tmp_path / "results.md").read_text()


def test_second_study_in_the_same_directory_is_rejected(cli, tmp_path):
    with FileLock(tmp_path / ".lock"):
        assert "another study is running" in cli("study", PLANS / "toy.jsonnet", "-s", tmp_path)[2]
