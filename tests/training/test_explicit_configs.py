"""Each explicit config equals a call of the Jsonnet library."""

import json

import _jsonnet
import pytest

from tests.support import ROOT

CONFIG_DIRECTORY = ROOT / "training_config"
LIBRARY_CALLS = {
    "quickstart.jsonnet": "experiment(corpus='toy_span', size='tiny', tags=false)",
    "explicit/sequence_sa_lstm.jsonnet": (
        "experiment(corpus='ewt_span', model='sequence', encoder='sa_lstm', trees='dependency')"
    ),
    "explicit/tree_tree_lstm.jsonnet": (
        "experiment(corpus='ewt_dependency', model='tree', encoder='tree_lstm')"
    ),
    "explicit/graph_gcn_conll2009.jsonnet": (
        "experiment(corpus='conll2009_english', model='graph', encoder='gcn', "
        "words=['glove', 'elmo'], size='paper', test=true)"
    ),
    "explicit/span_gcn_conll2012.jsonnet": "span_gcn(corpus='conll2012', size='paper', test=true)",
    "explicit/transformer.jsonnet": (
        "transformer(corpus='ewt_span', words='sentence-transformers/all-MiniLM-L6-v2', "
        "also=['tags', 'dependencies'])"
    ),
    "explicit/fine_tuning.jsonnet": "transformer(corpus='toy_span', start_from='en-small')",
}


def reject_import(directory, imported_path):
    raise RuntimeError(f"an explicit config must not import {imported_path}")


@pytest.mark.parametrize("config_name", LIBRARY_CALLS)
def test_explicit_config_has_no_imports_and_equals_library_call(config_name):
    path = str(CONFIG_DIRECTORY / config_name)
    actual = _jsonnet.evaluate_file(path, import_callback=reject_import)
    call = f"(import 'lib/srl.libsonnet').{LIBRARY_CALLS[config_name]}"
    expected = _jsonnet.evaluate_snippet(str(CONFIG_DIRECTORY / "call.jsonnet"), call)
    assert json.loads(actual) == json.loads(expected)


def test_init_copies_exactly_the_tested_and_documented_configs(cli, tmp_path):
    assert cli("init", tmp_path)[0] == 0
    copied_paths = (tmp_path / "training_config/explicit").iterdir()
    config_names = {"quickstart.jsonnet", *(f"explicit/{path.name}" for path in copied_paths)}
    assert config_names == LIBRARY_CALLS.keys()
    page = (ROOT / "docs/configs.md").read_text()
    assert [name for name in config_names if f"| `{name}` |" not in page] == []
