"""Directories, detection, companion files, Treebank brackets and JSON Lines."""

import gc
import gzip
import json
import tracemalloc
from dataclasses import replace

import pytest

from srl_syntax.data import Constituent
from srl_syntax.errors import FileError, InputError
from srl_syntax.formats import ReadOptions, read_corpus, treebank, write_corpus
from tests.support import FIXTURES, random_sentence, roles, seeded

SPANS, HEADS = FIXTURES / "dev.gold_conll", FIXTURES / "dev.conllu"


def get_read_error(path, *arguments, **options):
    """Return the message of the `FileError` that reading `path` raises."""
    with pytest.raises(FileError) as error:
        list(read_corpus(path, *arguments, options=ReadOptions(**options)))
    return str(error.value)


def test_the_fixtures_have_both_trees_and_both_styles():
    spans = list(read_corpus(FIXTURES / "train.gold_conll", needs=["dependencies"]))
    heads = list(read_corpus(FIXTURES / "train.conllu", needs=["constituents"]))
    assert len({sentence.words for sentence in spans}) >= 40
    for span, head in zip(spans, heads, strict=True):
        assert span.dependencies == head.dependencies is not None
        assert span.constituents == head.constituents is not None
        for span_frame, head_frame in zip(span.frames, head.frames, strict=True):
            for span_argument, head_argument in zip(
                span_frame.arguments, head_frame.arguments, strict=True
            ):
                assert (
                    span_argument.role == head_argument.role
                    and span_argument.start <= head_argument.start < span_argument.end
                )


def test_directory_is_read_in_sorted_order(write, tmp_path):
    write("d/b/2.txt.gz", gzip.compress(SPANS.read_bytes()))
    write("d/a/notice_1.gold_conll", (FIXTURES / "train.gold_conll").read_bytes())
    write("d/c.gold_conll", "#begin document\n#end document\n")
    write("d/list.txt", "one name a line")
    write("d/README.md", "About")
    write("d/.DS_Store", b"\x00\x01")
    expected = [*read_corpus(FIXTURES / "train.gold_conll"), *read_corpus(SPANS)]
    sentences = list(read_corpus(tmp_path / "d"))
    assert sentences == expected
    assert [sentence.source.is_last for sentence in sentences] == [False] * 53 + [True]


def test_errors_for_unusable_paths_state_the_actual_and_expected_input(write, tmp_path):
    (tmp_path / "empty").mkdir()
    write("skeletons/a.gold_skel", "d 0 0 [WORD] X * - -")
    assert "an empty directory; corpus files are needed" in get_read_error(tmp_path / "empty")
    assert "skeleton, whose words are all [WORD]; the file with" in get_read_error(
        tmp_path / "skeletons"
    )
    assert "an empty file" in get_read_error(write("blank", "\n \n"))
    assert "no such file" in get_read_error(tmp_path / "missing")
    assert "all files of a directory must have one format" in get_read_error(FIXTURES)
    assert "looks like propbank, but conll2012 is needed" in get_read_error(SPANS, "conll2012")
    assert "looks like universal_propositions, but conll2009" in get_read_error(HEADS, "conll2009")
    assert ":1: found 'Plain prose.', but one of these" in get_read_error(
        write("a.txt", "Plain prose.")
    )
    assert ":2: not text in" in get_read_error(write("bytes", b"a - *\nZo\x81 - *"))
    assert "cannot be read" in get_read_error(
        write("cut.gz", gzip.compress(SPANS.read_bytes())[:200])
    )
    assert "limit of 2,000" in get_read_error(write("endless", "a -\n" * 50_000))


def test_peak_memory_is_independent_of_file_size(write, request):
    def measure_peak_memory(copy_count):
        path = write("big", SPANS.read_text() * copy_count)
        tracemalloc.start()
        assert sum(1 for _ in read_corpus(path)) == 10 * copy_count
        _, peak_bytes = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return peak_bytes

    # The warm-up run imports modules and fills Python's free lists, which the GC would empty.
    request.addfinalizer(gc.enable)
    gc.disable()
    measure_peak_memory(200)
    assert measure_peak_memory(200) < 1.5 * measure_peak_memory(20)


def test_conllu_companion_supplies_trees_and_lemmas():
    sentences = list(read_corpus(SPANS, options=ReadOptions(dependencies=str(HEADS))))
    expected = [(s.dependencies, s.lemmas) for s in read_corpus(HEADS)]
    assert [(s.dependencies, s.lemmas) for s in sentences] == expected
    assert {sentence.dependencies.syntax for sentence in sentences} == {"gold"}


def test_each_tree_layer_has_a_separate_origin(write, tmp_path):
    path = write("x.gold_conll", SPANS.read_bytes())
    rows = (line.split("\t")[:10] for line in HEADS.read_text().split("\n"))
    plain = write("x.conllu", "\n".join(map("\t".join, rows)))

    def get_origins(path, **options):
        sentence = next(read_corpus(path, None, ReadOptions(**options), ["dependencies"]))
        write_corpus([sentence], tmp_path / "a.jsonl", "srl_jsonl")
        versions = (sentence, *read_corpus(tmp_path / "a.jsonl"))
        (origins,) = {(s.dependencies.syntax, s.constituents.syntax) for s in versions}
        return origins

    assert get_origins(path, syntax="predicted", dependencies=str(plain)) == ("predicted", "gold")
    assert get_origins(path, syntax="predicted") == (None, "gold")
    assert get_origins(SPANS, syntax="predicted") == ("gold", "gold")


def test_companion_pattern_expands_the_file_stem(write):
    path = write("d/x.gold_conll", SPANS.read_bytes())
    parsed = HEADS.read_text().replace("# text", "# syntax = predicted\n# text").replace("DT", "ZZ")
    write("d/x.parsed.conllu.gz", gzip.compress(parsed.encode()))
    first, *_ = read_corpus(path, options=ReadOptions(dependencies="{stem}.parsed.conllu"))
    assert (first.dependencies.syntax, first.tags[0]) == ("predicted", "ZZ")
    assert "x.other.conllu is missing" in get_read_error(path, dependencies="{stem}.other.conllu")


def test_companion_must_match_the_corpus_sentences(write):
    text = HEADS.read_text()
    other = write("other.conllu", text.replace("\tfarmer\t", "\tbaker\t", 1))
    assert get_read_error(SPANS, dependencies=str(other)) == (
        f"{SPANS}:1: does not match its companion at {other}:3: word 2 is 'farmer' against 'baker'"
    )
    short = write("short.conllu", text[: text.rindex("# sent_id")])
    assert "ends before this sentence" in get_read_error(SPANS, dependencies=str(short))
    assert "has more sentences than its corpus" in get_read_error(
        SPANS, dependencies=str(write("long.conllu", text * 2))
    )


def test_companion_must_contain_the_requested_layer():
    assert "has no constituents" in get_read_error(SPANS, constituents=str(HEADS))


def test_unannotated_sentences_need_no_counterpart(write):
    extra = "# propbank = no-up\n1\tHm\thm\tX\tX\t_\t0\troot\t_\t_\t\t\n\n"
    path = write("a.conllu", extra + HEADS.read_text() + extra)
    assert len(list(read_corpus(SPANS, options=ReadOptions(dependencies=str(path))))) == 10
    with_trees = read_corpus(path, options=ReadOptions(constituents=str(SPANS)))
    assert [bool(s.constituents) for s in with_trees] == [False, *[True] * 10, False]


def test_treebank_file_is_a_valid_companion(write):
    trees = """( (S (NP-SBJ-1 (-LRB- -LRB-) (NN owl))
        (VP (VBD slept) (S (NP (-NONE- *-1)) (VP (-NONE- *?*))))) )
    """
    path = write("a", "( X * * - -\nowl X * * - -\nslept X * * - -")
    (sentence,) = read_corpus(path, options=ReadOptions(constituents=str(write("a.mrg", trees))))
    assert sentence.words == ("(", "owl", "slept")
    assert sentence.constituents.constituents == (
        Constituent("TOP", 0, 3),
        Constituent("S", 0, 3),
        Constituent("NP-SBJ-1", 0, 2),
        Constituent("VP", 2, 3),
    )
    unclosed = write("b.mrg", "\n" + trees.replace(") )", ")"))
    assert get_read_error(path, constituents=str(unclosed)).startswith(f"{unclosed}:2: a bracket")


def test_treebank_brackets_round_trip():
    for rng in seeded(200):
        sentence = random_sentence(rng, "span", ["constituents", "tags"])
        text = treebank.render_tree(sentence.constituents, sentence.words, sentence.tags)
        parsed = treebank.parse_tree(text)
        assert (parsed.constituents, parsed.tags) == (sentence.constituents, sentence.tags)
        assert parsed.describe_difference(sentence) is None


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("", "an empty tree"),
        ("(S (NN a)", "a bracket is never closed"),
        ("(NN a))", "unexpected ')' after the end of the tree"),
        ("(NP the owl)", "unexpected 'owl'; a tree looks like (NP (DT the) (NN owl))"),
        ("a", "unexpected 'a'; a tree looks like (NP (DT the) (NN owl))"),
        ("(S (-NONE- *))", "a tree without words"),
    ],
)
def test_malformed_tree_raises_a_specific_error(text, expected_message):
    with pytest.raises(InputError) as error:
        treebank.parse_tree(text)
    assert str(error.value) == expected_message


def test_minimal_json_lines_are_read(write):
    verb = {"index": 1.0, "arguments": [{"role": "ARG0", "start": 0, "end": 1}]}
    lines = [{"words": ["Owls", "hunt"], "verbs": [verb]}, {"words": ["Owls", "hunt"]}]
    labelled, unannotated = read_corpus(write("a", "\n".join(map(json.dumps, lines))))
    assert (labelled.frames[0].sense, roles(labelled.frames[0])) == (None, [("ARG0", 0, 1)])
    assert unannotated == replace(labelled, frames=(), annotated=False)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"words": ["a"', "not JSON"),
        ('{"words": "a b"}', '"words" must be a list of strings'),
        ('{"words": ["\\ud800"]}', "the JSON contains the unpaired surrogate '\\ud800'"),
        ('{"words": ["a"], "verbs": [{}]}', 'verbs[0]: "index" must be an integer, but is missing'),
        ('{"words": ["a"], "verbs": [{"index": 1, "arguments": []}]}', "predicate 1 is outside"),
        ('{"words": ["a"], "heads": [1], "deprels": ["x"]}', '"heads"'),
        ('{"words": ["a"], "tree": "(S (X b))"}', '"tree" does not match the words'),
        ('{"words": ["a"], "style": ["x"]}', '"style" must be one of'),
    ],
)
def test_invalid_json_lines_report_the_line_number(write, line, message):
    path = write("a", '{"words": ["fine"]}\n\n' + line)
    assert get_read_error(path).startswith(f"{path}:3: {message}")


def test_comments_after_the_last_sentence_are_counted(write, caplog):
    path = write("a.conllu", (FIXTURES / "dev.conllu").read_text() + "# the end\n")
    assert len(list(read_corpus(path))) == 10
    assert "comments skipped, as no sentence follows: 1" in caplog.text
