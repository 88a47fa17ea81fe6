"""`srl-syntax score`, `convert`, `parse` and `init`."""

import json
import os
import subprocess
import sys
from pathlib import Path

from srl_syntax.formats import read_corpus
from tests.support import FIXTURES, ROOT

SPAN_CORPUS = FIXTURES / "dev.gold_conll"
DEPENDENCY_CORPUS = FIXTURES / "dev.conllu"


def test_score_prints_a_table_by_role(cli, write):
    system = write("system", SPAN_CORPUS.read_text().replace("ARGM-TMP", "ARGM-\x1b[2J"))
    status, output, _ = cli("score", SPAN_CORPUS, system)
    rows = {line.split()[0]: line.split()[1:] for line in output.splitlines()}
    assert status == 0
    assert rows["ARGM-TMP"] == ["0", "0", "1", "0.00", "0.00", "0.00"]
    assert rows["ARGM-\\x1b[2J"][:3] == ["0", "1", "0"]
    assert rows["official"] == ["(srl-eval.pl)", "26", "27", "27", "96.30", "96.30", "96.30"]


def test_score_json_across_formats(cli, tmp_path):
    cli("convert", DEPENDENCY_CORPUS, tmp_path / "system.gz", "--to", "srl_jsonl")
    _, output, _ = cli("score", DEPENDENCY_CORPUS, tmp_path / "system.gz", "--json")
    perfect = {"precision": 1, "recall": 1, "f1": 1}
    assert json.loads(output) == {
        "arguments": {"correct": 27, "predicted": 27, "gold": 27, **perfect},
        "senses": {"correct": 13, "predicted": 13, "gold": 13, **perfect},
        "official": {"name": "eval09.pl with whole rolesets", **perfect},
    }


def test_columns_option_does_not_affect_file_of_another_format(cli, write):
    rows = (line.split() for line in SPAN_CORPUS.read_text().split("\n"))
    custom = write(
        "a", "\n".join(" ".join([*row[3:4], *row[:1], *row[6:7], *row[8:]]) for row in rows)
    )
    _, output, _ = cli("score", custom, SPAN_CORPUS, "--json", "--columns", "word,other,target")
    assert json.loads(output)["official"]["f1"] == 1


def test_convert_warns_about_head_words_written_as_spans(cli):
    assert (
        "as spans of one word (see --to-style): 10"
        in cli("convert", DEPENDENCY_CORPUS, "-", "--to", "conll2012")[2]
    )


def test_score_loads_no_heavy_library():
    code = (
        "import sys; from srl_syntax.commands.main import main; main(['score', *sys.argv[1:]]); "
        "print({'torch', 'allennlp', 'numpy', 'simplemma', 'tqdm'} & set(sys.modules))"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", code, SPAN_CORPUS, SPAN_CORPUS], text=True
    )
    assert output.endswith("sentences\nset()\n")


def test_parse_with_a_bundled_model_in_a_new_process():
    command = [Path(sys.executable).with_name("srl-syntax"), "parse", DEPENDENCY_CORPUS, "-"]
    output = subprocess.check_output([*command, "--parser", "en-small"], text=True)
    assert json.loads(output.splitlines()[0])["syntax"] == "predicted"


def test_output_is_utf8_in_any_locale():
    command = [Path(sys.executable).with_name("srl-syntax"), "convert", FIXTURES / "train.conllu"]
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    output = subprocess.check_output([*command, "-", "--to", "conll2009"], env=environment)
    assert "Zoë" in output.decode()


def test_convert_reads_dependencies_from_companion_file(cli):
    _, output, _ = cli(
        "convert", SPAN_CORPUS, "-", "--to", "srl_jsonl", "--dependencies", DEPENDENCY_CORPUS
    )
    first = json.loads(output.splitlines()[0])
    assert first["heads"] == [2, 3, 0, 5, 3, 7, 3, 3]
    assert first["tree"].startswith("(TOP (S (NP (DT The) (NN farmer))")


def test_convert_warns_about_dropped_layers(cli, write):
    path = write("a", "earlier")
    status, _, errors = cli("convert", SPAN_CORPUS, path, "--to", "universal_propositions")
    assert status == 0
    assert "sentences whose constituents have no place in universal_propositions: 10" in errors
    assert [s.frames for s in read_corpus(path)] == [s.frames for s in read_corpus(SPAN_CORPUS)]


def test_error_is_one_line_and_keeps_existing_output(cli, write):
    text = SPAN_CORPUS.read_text()
    invalid_path = write("bad", text + "d 0 0 a X (S* - -\n")
    output = write("output", "earlier")
    line = text.count("\n") + 1
    result = cli("convert", invalid_path, output, "--to", "conll2005")
    assert result == (1, "", f"{invalid_path}:{line}: the bracket (S is never closed\n")
    assert output.read_text() == "earlier"
    status, _, errors = cli("convert", SPAN_CORPUS, output / "under_a_file", "--to", "conll2005")
    assert (status, errors.count("\n")) == (1, 1)


def test_convert_rejects_corpus_without_words(cli, write):
    _, _, errors = cli("convert", write("a.props", "go (V*)\n"), "-", "--to", "propbank")
    assert "has no words; give the CoNLL-U file with --dependencies" in errors


def test_init_copies_and_never_overwrites(cli, tmp_path):
    assert cli("init", tmp_path / "a")[0] == cli("init", tmp_path / "a")[0] == 0
    for name in ("training_config/lib/srl.libsonnet", "fixtures/train.conllu"):
        assert (tmp_path / "a" / name).read_bytes() == (ROOT / name).read_bytes()
    config = tmp_path / "a/training_config/quickstart.jsonnet"
    config.write_text("mine")
    status, _, errors = cli("init", tmp_path / "a")
    assert (status, config.read_text()) == (1, "mine")
    assert "exists and differs" in errors
