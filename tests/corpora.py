"""The fixtures, laid out as the licensed corpora are."""

from dataclasses import replace

from srl_syntax.data import Frame
from srl_syntax.formats import read_corpus, write_corpus
from tests.support import FIXTURES

SPANS, HEADS = FIXTURES / "dev.gold_conll", FIXTURES / "dev.conllu"


def parsed(sentence, layer):
    """As if a parser had made the tree."""
    return replace(sentence, **{layer: replace(getattr(sentence, layer), syntax="predicted")})


def brackets(sentence):
    phrases = sentence.constituents.constituents
    return "".join(
        "".join(f"({phrase.label} " for phrase in phrases if phrase.start == i)
        + f"({tag} {word})"
        + ")" * sum(phrase.end == i + 1 for phrase in phrases)
        for i, (word, tag) in enumerate(zip(sentence.words, sentence.tags, strict=True))
    )


def write_framenet(release, with_trees=True):
    """A release with one document of each split. Each frame has elements of its own."""
    sentences, elements = [], {}
    for sentence in read_corpus(SPANS):
        frames = []
        for frame in sentence.frames:
            name = frame.stem.title()
            arguments = [replace(a, role=f"{name}_{a.role}") for a in frame.arguments]
            elements.setdefault(name, set()).update(argument.role for argument in arguments)
            frames.append(Frame(frame.index, name, arguments))
        sentences.append(replace(sentence, frames=frames, style="framenet", source=None))
    for document in ("Toy__Train", "KBEval__MIT", "KBEval__atm"):
        write_corpus(sentences, release / f"fulltext/{document}.xml", "framenet")
        if with_trees:
            trees = "\n".join(map(brackets, sentences))
            (release / f"fulltext/{document}.trees").write_text(trees)
    (release / "frame").mkdir()
    for name, roles in elements.items():
        parts = "".join(f'<FE name="{role}" coreType="Core"/>' for role in sorted(roles))
        parts += f'<lexUnit name="{name.lower()}.v"/>'
        (release / f"frame/{name}.xml").write_text(f'<frame name="{name}">{parts}</frame>')
    return release


def write_split(corpus, path):
    """Write what a config of `corpus` expects at one of its data paths."""
    spans, heads = list(read_corpus(SPANS)), list(read_corpus(HEADS))
    if corpus == "en_framenet" and "framenet" in path.parts:
        if not path.parent.exists():
            write_framenet(path.parent, with_trees=False)
            write_corpus(read_corpus(path.parent / "train"), path, "srl_jsonl")
    elif path.suffix == ".jsonl":
        write_corpus(spans, path, "srl_jsonl")
    elif path.name in ("labelled", "doubtful"):
        write_corpus(spans, path / "part.jsonl", "srl_jsonl")
    elif corpus.startswith("framenet"):
        if not path.parent.exists():
            write_framenet(path.parent, with_trees=False)
    elif corpus.startswith("conll2005"):
        write_corpus(spans, path.with_name(f"{path.name}.gz"), "conll2005")
    elif corpus.startswith("conll2012"):
        for kind in ("gold", "auto"):
            write_corpus(spans, path / f"nw/wsj/00/wsj_0001.v4_{kind}_conll", "conll2012")
    elif corpus.startswith("conll2009"):
        write_corpus([parsed(s, "dependencies") for s in heads], path, "conll2009")
    elif corpus == "conll2008":
        tagged = (s.replace_layers({"tags": s.tags}, {"tags": "predicted"}) for s in heads)
        write_corpus(tagged, path, "conll2008")
    elif corpus == "universal_propositions":
        write_corpus(heads, path, "universal_propositions", "standoff")
        treebank = path.with_name(path.name.replace("-up-", "-ud-")).with_suffix(".conllu")
        treebank.write_bytes(HEADS.read_bytes())
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        for original in (SPANS, HEADS):
            path.with_suffix(original.suffix).write_bytes(original.read_bytes())
