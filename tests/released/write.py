"""Write a tiny archive of each kind, with what it gives for the requests, for the migration tests.

Run it in a checkout of a release, and never again for a release whose files are committed:

    python path/to/write.py path/to/tests/released/COMMIT
"""

import json
import shutil
import sys
from pathlib import Path

import _jsonnet
import spacy
from allennlp.common.params import Params, with_overrides
from spacy.tokens import DocBin

import srl_syntax
from srl_syntax.formats import read_corpus, write_corpus
from srl_syntax.formats.json_objects import to_json
from srl_syntax.labelling.trained_parser import TrainedParser
from tests import corpora, random_encoders, support
from tests.released.spacy_frames import serialize_frames

# Relative, as an archive's config keeps its paths.
WORK = Path("runs/released")
ENCODER = str(WORK / "encoders/bert")
# By function of the config library: small archives whose models still predict arguments.
OVERRIDES = {
    "experiment": {
        "model.encoder.hidden_size": 16,
        "model.encoder.num_layers": 1,
        "trainer.num_epochs": 15,
    },
    "span_gcn": {"trainer.num_epochs": 15},
    "transformer": {"trainer.num_epochs": 80, "trainer.optimizer.lr": 0.01},
}
PARSERS = {
    "tagger": ("tags", "fixtures/train.conllu"),
    "dependency_parser": ("dependencies", "fixtures/train.conllu"),
    "constituency_parser": ("constituents", "fixtures/train.gold_conll"),
}
MODELS = {
    "sequence": "experiment(corpus='toy_span', size='tiny', tags=false)",
    "tree": "experiment(corpus='toy_dependency', size='tiny', model='tree', encoder='sa_lstm', "
    "pruning='syn_rule')",
    "graph": "experiment(corpus='toy_span', size='tiny', model='graph', encoder='gcn')",
    "span_gcn": "span_gcn(corpus='toy_span', size='tiny', words='scratch')",
    "framenet": f"experiment(corpus='framenet17', size='tiny', tags=false, path='{WORK}/fn')",
    "adapters": f"transformer(corpus='toy_span', size='tiny', words='{ENCODER}', adapter_rank=2)",
    "with_parser": "experiment(corpus='toy_dependency', size='tiny', encoder='gcn', tags=false, "
    f"parsers=['{WORK}/dependency_parser', {{type: 'lemmatizer'}}])",
    "multi_head": f"transformer(corpus='toy_span', size='tiny', words='{ENCODER}', "
    "also=['tags', 'lemmas', 'dependencies', 'constituents'])",
    "fine_tuned": f"transformer(corpus='toy_span', size='tiny', start_from='{WORK}/multi_head')",
}
RAW_TEXT_MODELS = ("sequence", "framenet", "adapters", "with_parser", "multi_head", "fine_tuned")
TEXTS = ["The farmer sold the horse on Friday.", "Zoë didn't want to cut the bread."]
SPACY_TEXTS = [
    "North Korea attacked the convoy. The drivers gave up and fled.",
    "",
    "The council's approval of the plan surprised us.",
]


def train(name, snippet, overrides, output_directory):
    config = json.loads(_jsonnet.evaluate_snippet("training_config/x", snippet))
    params = Params(with_overrides(config, overrides | {"trainer.cuda_device": -1}))
    return shutil.copy(support.train(params, WORK / name), output_directory / f"{name}.tar.gz")


def parser_outputs(name, sentences, output_directory):
    layer, path = PARSERS[name]
    snippet = f"(import 'lib/parser.libsonnet')('{layer}', '{path}', '{path}', '{ENCODER}')"
    overrides = {"trainer.num_epochs": 15, "data_loader.batch_sampler.max_tokens": 50}
    overrides |= {"model.projection_dim": 16, "model.encoder.hidden_size": 16}
    if layer == "constituents":
        overrides["model.feedforward.hidden_dims"] = 16
    if layer == "dependencies":
        overrides |= {"model.arc_representation_dim": 16, "model.tag_representation_dim": 16}
    parser = TrainedParser(str(train(name, snippet, overrides, output_directory)))
    key = {"tags": ["pos"], "dependencies": ["heads", "deprels"], "constituents": ["tree"]}[layer]
    parsed = map(to_json, parser.add_to(sentences, overwrite=True))
    return [{part: item[part] for part in key} for item in parsed]


def model_outputs(name, requests, output_directory):
    snippet = f"(import 'lib/srl.libsonnet').{MODELS[name]}"
    overrides = OVERRIDES[MODELS[name].partition("(")[0]]
    archive = train(name, snippet, overrides, output_directory)
    predictor = srl_syntax.load(archive, precision="fp32")
    if name in RAW_TEXT_MODELS:
        requests = [{"sentence": text} for text in TEXTS] + requests
    return [{"request": r, "result": predictor.predict_json(r)} for r in requests]


def write_spacy_data(output_directory):
    """Write a `DocBin`, a pipeline with its own model, and the frames that each gives."""
    bundled_pipeline, custom_pipeline = spacy.blank("en"), spacy.blank("en")
    bundled_pipeline.add_pipe("srl", config={"model": "en-small", "precision": "fp32"})
    docs = list(bundled_pipeline.pipe(SPACY_TEXTS))
    DocBin(docs=docs).to_disk(output_directory / "documents.spacy")
    custom_pipeline.add_pipe("srl", config={"model": str(WORK / "sequence"), "precision": "fp32"})
    custom_pipeline.to_disk(WORK / "spacy_pipeline")
    shutil.make_archive(output_directory / "spacy_pipeline", "gztar", WORK / "spacy_pipeline")
    expected = {
        "documents": [serialize_frames(doc) for doc in docs],
        "pipeline": {text: serialize_frames(custom_pipeline(text)) for text in TEXTS},
    }
    (output_directory / "spacy_frames.json").write_text(json.dumps(expected) + "\n")


def main(output_directory):
    output_directory.mkdir(parents=True)
    shutil.rmtree(WORK, ignore_errors=True)
    random_encoders.write_all(WORK / "encoders")
    corpora.write_framenet(WORK / "fn", with_trees=False)
    sentences = list(read_corpus("fixtures/dev.gold_conll", needs=["dependencies"]))[:4]
    write_corpus(sentences, output_directory / "sentences.jsonl", "srl_jsonl")
    layers = ("words", "pos", "lemmas", "heads", "deprels", "tree")
    found = [{key: item[key] for key in layers} for item in map(to_json, sentences)]
    predicates = ([frame.index for frame in sentence.frames] for sentence in sentences)
    given = [item | {"predicates": own} for item, own in zip(found, predicates, strict=True)]
    outputs = {name: parser_outputs(name, sentences, output_directory) for name in PARSERS}
    outputs |= {name: model_outputs(name, found + given, output_directory) for name in MODELS}
    for name, items in outputs.items():
        lines = (json.dumps(item, ensure_ascii=False) + "\n" for item in items)
        (output_directory / f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")
    write_spacy_data(output_directory)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
