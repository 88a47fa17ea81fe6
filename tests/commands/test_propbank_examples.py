"""Building a corpus from the examples of PropBank's frame files."""

import json

from srl_syntax.formats.downloads.propbank_examples import assemble_files
from tests.frame_files import roleset


def render_example(text, verb, *arguments):
    words = text.split()
    parts = [f'<rel relloc="{verb}">{" ".join(words[int(i)] for i in verb.split())}</rel>']
    for role, first, last in arguments:
        argument_text = " ".join(words[first : last + 1])
        parts.append(f'<arg type="{role}" start="{first}" end="{last}">{argument_text}</arg>')
    return f"<example><text>{text}</text><propbank>{''.join(parts)}</propbank></example>"


def test_examples_that_conflict_with_old_frames_or_quote_ewt_are_skipped(caplog):
    phrasal_example = render_example("They laid him off", "1 3", ("ARG0", 0, 0), ("ARG1", 2, 2))
    trace_example = render_example("*PRO* laid off", "1 2", ("ARG0", 0, 0))
    simple_example = render_example("We did it", "1", ("ARG0", 0, 0))
    old_rolesets = [
        roleset("lay_off.02", "", "lay_off:v", "boss, worker"),
        roleset("do.02", "", "do:v", "a"),
    ]
    new_rolesets = [
        roleset("lay_off.02", "", "lay_off:v", "boss, worker", phrasal_example + trace_example),
        roleset("do.02", "", "do:v", "a, b", simple_example),
        roleset(
            "aspect.01",
            "",
            "aspect:n",
            "a",
            simple_example + render_example("Its aspect", "1", ("ARG0", 0, 0)),
        ),
    ]
    files = {
        name: f"<frameset>{''.join(rolesets)}</frameset>".encode()
        for name, rolesets in (("frames/a.xml", old_rolesets), ("3.4/frames/a.xml", new_rolesets))
    }
    corpus_files = dict(assemble_files(files))
    items = list(map(json.loads, corpus_files.pop("train.jsonl").splitlines()))
    assert [(item["verbs"][0]["description"], item["all_predicates"]) for item in items] == [
        ("[ARG0: They] [V: laid] [ARG1: him] [C-V: off]", False),
        ("[ARG0: Its] [V: aspect]", False),
    ]
    assert sorted(corpus_files) == ["frames/a.xml", "frames/aspect.01.3.4.xml"]
    assert "1 that disagree with 3.1; 1 that quote EWT's dev or test set" in caplog.text
