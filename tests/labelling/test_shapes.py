"""Results match the typed dicts of `shapes`."""

import subprocess
import sys
from typing import get_args, get_origin, is_typeddict

import srl_syntax
from srl_syntax.labelling.shapes import LocatedResult, get_shape_keys
from tests.released.test_released import FORMAT_1


def assert_matches_type(value, type_hint):
    if is_typeddict(type_hint):
        keys = {key.name: key for key in get_shape_keys(type_hint)}
        assert (
            {name for name, key in keys.items() if key.is_required} <= value.keys() <= keys.keys()
        )
        for name, item in value.items():
            assert_matches_type(item, keys[name].type_hint)
    elif get_origin(type_hint) in (list, dict):
        for item in value.values() if get_origin(type_hint) is dict else value:
            assert_matches_type(item, get_args(type_hint)[-1])
    assert type(value) is (dict if is_typeddict(type_hint) else get_origin(type_hint) or type_hint)


def test_results_match_declared_keys_and_types(bundled_encoder):
    for model in ("en", FORMAT_1 / "with_parser.tar.gz"):
        results = srl_syntax.load(model).predict_document("She sold the horse. He gave it up.")
        assert any(verb["arguments"] for result in results for verb in result["verbs"])
        assert_matches_type(results, list[LocatedResult])


def test_importing_every_module_sets_no_environment_variable():
    code = """if True:
        import os, torch, allennlp.commands, allennlp.common.util as util
        before = dict(os.environ)
        util.import_module_and_submodules("srl_syntax")
        print(*(name for name in os.environ if os.environ[name] != before.get(name)))
    """
    clean_environment = ["env", "-u", "ONEDNN_PRIMITIVE_CACHE_CAPACITY", "-u", "LRU_CACHE_CAPACITY"]
    assert subprocess.check_output([*clean_environment, sys.executable, "-c", code]).split() == []
