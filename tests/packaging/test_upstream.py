"""The build of the bundled AllenNLP, and each code path that a patch fixes."""

import io
import subprocess
import sys
import tarfile
from types import SimpleNamespace

import pytest
import spacy
import torch
from allennlp.common import Params, file_utils
from allennlp.common.checks import ConfigurationError
from allennlp.common.push_to_hf import push_to_hf
from allennlp.common.util import import_module_and_submodules, sanitize
from allennlp.data import Vocabulary
from allennlp.data.fields import TextField
from allennlp.data.token_indexers import PretrainedTransformerIndexer
from allennlp.data.tokenizers import PretrainedTransformerTokenizer
from allennlp.models import load_archive
from allennlp.training import Checkpointer
from allennlp.training.learning_rate_schedulers import LearningRateScheduler
from allennlp.training.optimizers import Optimizer
from allennlp.training.trainer import TrainerCheckpoint

from srl_syntax.common import plugins
from srl_syntax.errors import InputError
from srl_syntax.formats import read_corpus, write_corpus
from tests.support import FIXTURES, train
from upstream import unpack

SLOW_IMPORTS = {"cached_path", "nltk", "scipy", "sklearn", "spacy", "tensorboardX", "transformers"}
PATCH = """\
Rename a variable.

--- a/allennlp/a.py
+++ b/allennlp/a.py
@@ -1,2 +1,2 @@
 import os
-old = 1
+new = 1
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_patched_file_is_marked_and_listed_in_the_notice(write, tmp_path, line_end):
    path = write("allennlp/a.py", "import os\nold = 1\n")
    changes = unpack.apply_patches(tmp_path, [write("a.patch", PATCH.replace("\n", line_end))])
    assert path.read_bytes().startswith(b"import os\nnew = 1\n\n# Changed by srl-syntax")
    assert unpack.format_notice("allennlp", changes).endswith("variable.\n- allennlp/a.py\n")
    assert "a.py" not in unpack.format_notice("allennlp_models", changes)


@pytest.mark.parametrize("patch", [PATCH, PATCH.replace("a.py", "absent.py"), "Only a reason.\n"])
def test_patch_that_does_not_apply_fails_the_build(write, tmp_path, patch):
    write("allennlp/a.py", "import os\nother = 1\n")
    with pytest.raises(unpack.UnpackError, match=r"a\.patch does not apply"):
        unpack.apply_patches(tmp_path, [write("a.patch", patch)])


def test_failed_build_keeps_the_previous_directory(write, tmp_path, monkeypatch):
    stamp = write("build/unpacked/STAMP", "stale stamp")
    monkeypatch.setenv(unpack.WHEELS_VARIABLE, str(tmp_path))
    with pytest.raises(unpack.UnpackError, match=unpack.WHEELS_VARIABLE):
        unpack.unpack(stamp.parent)
    assert sorted((tmp_path / "build").rglob("*")) == [stamp.parent, stamp]


def test_the_plugins_import_no_slow_library():
    code = "from allennlp.common.plugins import *; import_plugins(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"srl_syntax.models.heads.graph", "allennlp_models.tagging"} <= set(modules)
    assert not SLOW_IMPORTS.intersection(modules)
    assert "matplotlib" not in modules


def test_loading_a_local_model_imports_no_slow_library(span_archive):
    code = f"import srl_syntax, sys; srl_syntax.load({str(span_archive)!r}); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "allennlp.common.file_utils" in modules and not SLOW_IMPORTS.intersection(modules)


def test_file_utils_still_exports_the_cached_path_api(write, tmp_path):
    for name in ("CacheFile", "FileLock", "check_tarfile"):
        assert getattr(file_utils, name).__module__.startswith("cached_path.")
    assert file_utils.is_url_or_existing_file(path := write("a.txt", "owl"))
    assert file_utils.cached_path(path) == file_utils.cached_path(f"file://{path}") == str(path)
    with pytest.raises(FileNotFoundError):
        file_utils.cached_path(tmp_path / "absent", cache_dir=tmp_path)


def test_loading_runs_nothing_in_the_working_directory(span_archive, write, tmp_path):
    names = ("training", "tagging", "conllu", "checklist", "allennlp_server", "local_plugin")
    for name in names:
        write(f"{name}.py", "print(__name__)")
    write(".allennlp_plugins", "local_plugin")
    code = f"""
import os, sys, srl_syntax
from srl_syntax.common.plugins import include_packages
include_packages(["srl_syntax"])
srl_syntax.load({str(span_archive)!r})
assert os.getcwd() not in sys.path
print("loaded")
from allennlp.commands import parse_args
sys.argv = ["allennlp", "train", "config.jsonnet", "-s", "out"]
parse_args()
"""
    output = subprocess.check_output([sys.executable, "-P", "-c", code], cwd=tmp_path, text=True)
    assert output.startswith("loaded\n") and output.endswith("local_plugin\n")
    assert not {"training", "tagging"} & set(output.split())


def test_recursive_import_invalidates_caches_once(write, tmp_path, monkeypatch):
    for name in ("__init__", "a", "inner/__init__", "inner/b", "inner/excluded"):
        write(f"user_package/{name}.py", "")
    invalidations = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("importlib.invalidate_caches", lambda: invalidations.append(1))
    import_module_and_submodules("user_package", exclude={"user_package.inner.excluded"})
    imported = {name for name in sys.modules if name.startswith("user_package.")}
    assert imported == {"user_package.a", "user_package.inner", "user_package.inner.b"}
    assert len(invalidations) == 1


def test_text_field_and_sanitize_accept_spacy_tokens():
    tokens = list(spacy.blank("en")("Owls hunt"))
    assert sanitize(TextField(tokens).tokens) == ["Owls", "hunt"]


def test_separate_allennlp_installation_is_reported(write, tmp_path, monkeypatch):
    write("allennlp-2.10.1.dist-info/METADATA", "Name: allennlp\nVersion: 2.10.1\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match=r"allennlp 2.10.1 is installed beside srl-syntax"):
        plugins.check_allennlp_conflict()


def build_optimizer(**params):
    parameters = [("weight", torch.nn.Parameter(torch.ones(1)))]
    return Optimizer.from_params(Params(params), model_parameters=parameters)


def test_unsupported_features_raise_configuration_errors():
    with pytest.raises(ConfigurationError, match="correct_bias"):
        build_optimizer(type="huggingface_adamw", correct_bias=False)
    with pytest.raises(ConfigurationError, match="push-to-hf"):
        push_to_hf("name")


@pytest.mark.parametrize(
    ("options", "step_size"),
    [
        # The default relative step is min(0.01, 1 / sqrt(step)) times the weight's RMS, which is 1.
        ({}, 0.01),
        ({"lr": 0.25, "relative_step": False, "scale_parameter": False}, 0.25),
    ],
)
def test_adafactor_matches_the_transformers_optimizer(options, step_size):
    from transformers import Adafactor

    weight = torch.nn.Parameter(torch.ones(2, 3))
    params = Params({"type": "huggingface_adafactor", **options})
    optimizer = Optimizer.from_params(params, model_parameters=[("weight", weight)])
    assert isinstance(optimizer, Optimizer) and isinstance(optimizer, Adafactor)
    expected_weight = torch.nn.Parameter(torch.ones(2, 3))
    reference = Adafactor([expected_weight], **options)

    def apply_gradient(gradient):
        weight.grad = gradient.clone()
        expected_weight.grad = gradient.clone()
        optimizer.step()
        reference.step()

    # The first update is normalized to the gradient's sign, whatever its magnitude.
    apply_gradient(torch.full((2, 3), 5.0))
    torch.testing.assert_close(weight.data, torch.full((2, 3), 1 - step_size))
    for gradient in torch.randn(3, 2, 3, generator=torch.Generator().manual_seed(0)):
        apply_gradient(gradient)
        assert torch.equal(weight, expected_weight)
    # A matrix's second moment is factored into one value per row and one per column.
    state = optimizer.state[weight]
    assert state["step"] == 4
    assert (state["exp_avg_sq_row"].shape, state["exp_avg_sq_col"].shape) == ((2,), (3,))


def test_reduce_on_plateau_lowers_the_learning_rate():
    adam = build_optimizer(type="huggingface_adamw", lr=1.0)
    params = Params({"type": "reduce_on_plateau", "patience": 0, "factor": 0.5})
    scheduler = LearningRateScheduler.from_params(params, optimizer=adam)
    scheduler.step(1.0)
    scheduler.step(1.0)
    assert adam.param_groups[0]["lr"] == 0.5


def test_archive_cannot_extract_outside_its_directory(tmp_path, monkeypatch):
    (tmp_path / "temp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temp"))
    with tarfile.open(tmp_path / "model.tar.gz", "w:gz") as archive:
        archive.addfile(tarfile.TarInfo("../escaped"), io.BytesIO())
    with pytest.raises(InputError, match="outside the destination"):
        load_archive(tmp_path / "model.tar.gz")
    assert not (tmp_path / "temp/escaped").exists()


@pytest.mark.parametrize("failing_save", [1, 2])
def test_interrupted_checkpoint_falls_back_to_the_previous_one(tmp_path, monkeypatch, failing_save):
    checkpointer = Checkpointer(tmp_path, keep_most_recent_by_count=1)
    real_save = torch.save
    saved_paths = []

    def save_checkpoint_at(batch_count):
        state = TrainerCheckpoint(
            {}, {"epochs_completed": 0, "batches_in_epoch_completed": batch_count}
        )
        checkpointer.save_checkpoint(SimpleNamespace(get_checkpoint_state=lambda: state))

    def interrupt_save(state, path):
        saved_paths.append(path)
        if len(saved_paths) == failing_save:
            open(path, "w").close()
            raise KeyboardInterrupt
        real_save(state, path)

    save_checkpoint_at(5)
    save_checkpoint_at(50)
    monkeypatch.setattr(torch, "save", interrupt_save)
    with pytest.raises(KeyboardInterrupt):
        save_checkpoint_at(60)
    assert checkpointer.load_checkpoint().trainer_state["batches_in_epoch_completed"] == 50


def test_pretrained_transformer_tokenizer_and_indexer(hub_encoder):
    tokens = PretrainedTransformerTokenizer(hub_encoder).tokenize("we hunt at night")
    assert [token.text for token in tokens] == ["[CLS]", "we", "hunt", "at", "night", "[SEP]"]
    start, *subwords, end = (token.text_id for token in tokens)
    indexer = PretrainedTransformerIndexer(hub_encoder, max_length=5)
    folded = indexer.tokens_to_indices(tokens, Vocabulary())["token_ids"]
    assert folded == [start, *subwords[:3], end, start, subwords[3], end]


def test_upstream_srl_bert_model_trains(hub_encoder, tmp_path):
    data = tmp_path / "data"
    write_corpus(read_corpus(FIXTURES / "dev.gold_conll"), data / "a.gold_conll", "conll2012")
    config = {
        "dataset_reader": {"type": "srl", "bert_model_name": hub_encoder},
        "train_data_path": str(data),
        "model": {"type": "srl_bert", "bert_model": hub_encoder},
        "data_loader": {"batch_size": 8},
        "trainer": {"num_epochs": 1, "optimizer": "huggingface_adamw", "checkpointer": None},
    }
    archive = load_archive(train(Params(config), tmp_path / "run"))
    instance = next(iter(archive.dataset_reader.read(str(data))))
    output = archive.model.eval().forward_on_instance(instance)
    assert (output["verb"], len(output["tags"])) == ("sold", 8)
