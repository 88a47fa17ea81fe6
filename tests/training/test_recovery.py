"""A run that is killed and recovered ends like an uninterrupted run."""

import json
import os
import shutil

import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.models import load_archive

from tests.support import FIXTURES, experiment, train

OVERRIDES = {
    "trainer.num_epochs": 3,
    "trainer.checkpointer.save_every_num_batches": 2,
    "trainer.learning_rate_scheduler": {"type": "slanted_triangular"},
    "train_data_path": str(FIXTURES / "dev.gold_conll"),
    "data_loader.batch_size": 3,
}
CASES = {
    "averaged": {"trainer.moving_average": {"type": "exponential", "decay": 0.9}},
    # The highest loss is the first epoch's, so this stops after the second.
    "stopped early": {"trainer.validation_metric": "+loss", "trainer.patience": 1},
}


def load_weights_and_metrics(archive):
    metrics = json.loads(archive.with_name("metrics.json").read_text())
    keys = ("epoch", "best_epoch", "validation_loss", "best_validation_loss")
    return load_archive(archive).model.state_dict(), {key: metrics[key] for key in keys}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.slow
def test_recovery_after_a_kill_during_any_write_is_exact(tmp_path, monkeypatch, case):
    run_directory = tmp_path / "run"
    interrupted_files = {}
    real_replace = os.replace

    def snapshot_and_replace(source, target):
        """Copy the run's directory as a kill during this write would leave it."""
        snapshot = shutil.copytree(run_directory, tmp_path / f"killed{len(interrupted_files)}")
        name = os.path.basename(target)
        interrupted_files[snapshot] = name
        os.truncate(snapshot / os.path.basename(source), 10)
        if name.startswith("model_state"):
            os.truncate(snapshot / name.replace("model_state", "training_state"), 10)
        real_replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", snapshot_and_replace)
        weights, metrics = load_weights_and_metrics(
            train(experiment(OVERRIDES | CASES[case]), run_directory)
        )
    assert metrics["epoch"] == (1 if case == "stopped early" else 2)
    expected_files = {
        "config.json",
        "meta.json",
        "metrics_epoch_1.json",
        "metrics.json",
        "model.tar.gz",
    }
    assert {*expected_files, "model_state_e0_b2.th", "model_state_e1_b0.th"} <= set(
        interrupted_files.values()
    )
    assert ("best.th" in interrupted_files.values()) == (case == "averaged")

    shutil.rmtree(run_directory)
    for snapshot, name in interrupted_files.items():
        recovered_weights, recovered_metrics = load_weights_and_metrics(
            train(experiment(OVERRIDES | CASES[case]), snapshot, True)
        )
        torch.testing.assert_close(recovered_weights, weights, rtol=0, atol=0, msg=name)
        assert recovered_metrics == metrics, name
        assert not list(snapshot.glob(".*.partial"))


def test_recovery_rewrites_missing_best_weights(tmp_path):
    overrides = OVERRIDES | {"trainer.num_epochs": 1}
    archive = train(experiment(overrides), tmp_path)
    weights, _ = load_weights_and_metrics(archive)
    archive.unlink()
    (tmp_path / "best.th").unlink()
    torch.testing.assert_close(
        load_weights_and_metrics(train(experiment(overrides), tmp_path, True))[0], weights
    )


def test_skipping_a_validation_keeps_the_best_weights(tmp_path):
    skip_validation = {
        "trainer.callbacks": [{"type": "should_validate_callback", "validation_interval": 2}]
    }
    overrides = OVERRIDES | CASES["averaged"] | {"trainer.validation_metric": "-loss"}
    weights, metrics = load_weights_and_metrics(
        train(experiment(overrides | skip_validation), tmp_path)
    )
    final_averages = torch.load(tmp_path / "training_state_e3_b0.th")["moving_average"]["shadows"]
    assert metrics["best_epoch"] == 2
    torch.testing.assert_close(
        {name: weights[name] for name in final_averages}, final_averages, rtol=0, atol=0
    )


def test_force_does_not_delete_training_data(write, tmp_path):
    data = write("run/data/train", (FIXTURES / "dev.gold_conll").read_bytes())
    with pytest.raises(ConfigurationError, match="--force would remove"):
        train(experiment({"train_data_path": str(data)}), tmp_path / "run", force=True)
    assert data.exists()
