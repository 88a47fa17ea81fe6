"""Senses that training never saw, and their particles."""

import pytest
import torch
from allennlp.data import Batch

from srl_syntax.data import Argument, Frame, Sentence
from srl_syntax.data.particles import attach_particles
from srl_syntax.formats import write_corpus
from srl_syntax.labelling.labeller import Labeller
from tests.frame_files import write_frames
from tests.support import build, experiment, randomized


@pytest.fixture(params=["sequence", "tree", "graph"])
def model_setup(request, tmp_path):
    overrides = {"vocabulary.frame_files": str(write_frames(tmp_path / "frames"))}
    return build(experiment(overrides, model=request.param, tags=False), tmp_path)


def predict_verb(labeller, text, index):
    return labeller.predict_json({"words": text.split(), "predicates": [index]})["verbs"][0]


def test_an_unseen_sense_is_predicted_with_its_meaning_and_its_particle(model_setup, monkeypatch):
    model, reader, _ = model_setup
    senses = model.heads["frames"].senses
    with torch.no_grad():
        senses.projection.weight.zero_()
        senses.projection.bias.fill_(1)
        senses.distance_vectors.weight[1:] = 1
    monkeypatch.setattr(model.heads["frames"], "decode_roles", lambda _: [[Argument("A1", 2, 4)]])
    labeller = Labeller(model, reader)
    adjacent, separated = (
        predict_verb(labeller, text, 1) for text in ("We laid off ten", "We laid ten off")
    )
    assert (adjacent["sense"], adjacent["meaning"], separated["sense"]) == (
        "lay_off.02",
        "dismiss",
        "lay_off.02",
    )
    assert adjacent["description"] == "We [V: laid off] [A1: ten]"
    assert separated["description"] == "We [V: laid] [A1: ten] [C-V: off]"
    assert predict_verb(labeller, "We laid ten bricks", 1)["sense"] == "lay.01"
    assert predict_verb(labeller, "We annealed the blade", 1)["sense"] == "anneal.01"


def test_frame_file_features_are_trained_and_distinguish_unseen_senses(model_setup):
    model, reader, _ = model_setup
    senses = model.heads["frames"].senses
    instance = reader.text_to_instance(Sentence(("lay", "off"), [Frame(0, "lay_off.02")]))
    reader.apply_token_indexers(instance)
    instance.index_fields(model.vocab)
    model.train()(**Batch([instance]).as_tensor_dict())["loss"].backward()
    assert senses.cue_vectors.weight.grad.any() and senses.particle.weight.grad.any()
    for parameter in senses.parameters():
        torch.nn.init.zeros_(parameter)
    torch.nn.init.ones_(senses.projection.bias)
    labeller = Labeller(model, reader)
    assert predict_verb(labeller, "She wound it", 1)["score"] == pytest.approx(0.5)
    feature_ids = model.vocab.get_token_to_index_vocabulary("frames_cue_labels")
    with torch.no_grad():
        senses.cue_vectors.weight[1 + feature_ids["thing"]] = 1
    assert predict_verb(labeller, "She wound it", 1)["sense"] == "wind.01"


def test_unseen_word_can_take_any_sense_if_senses_are_not_lemma_based(tmp_path):
    pairs = ("sein", "be.01"), ("essen", "eat.01")
    frames = [(word, Frame(0, sense, [Argument("A0", 1, 2)])) for word, sense in pairs]
    write_corpus([Sentence((w, "x"), [f]) for w, f in frames], path := tmp_path / "a", "srl_jsonl")
    overrides = {"train_data_path": str(path), "validation_data_path": str(path)}
    model, reader, _ = build(experiment(overrides, tags=False), tmp_path)
    predicted_senses = {"sein": set(), "gehen": set()}
    for _ in range(30):
        randomized(model)
        for word, senses in predicted_senses.items():
            senses.add(predict_verb(Labeller(model, reader), word, 0)["sense"])
    assert predicted_senses == {"sein": {"be.01"}, "gehen": {"be.01", "eat.01"}}


def test_an_unseen_lemma_gets_the_suffix_of_the_training_data(tmp_path):
    frames = {word: Frame(0, f"{word}.a2", [Argument("A0", 1, 2)]) for word in ("abrir", "decir")}
    sentences = [Sentence((word, "x"), [frame]) for word, frame in frames.items()]
    write_corpus(sentences, path := tmp_path / "corpus", "srl_jsonl")
    overrides = {"train_data_path": str(path), "validation_data_path": str(path)}
    model, reader, _ = build(experiment(overrides, tags=False), tmp_path)
    assert predict_verb(Labeller(model, reader), "cantar", 0)["sense"] == "cantar.a2"


@pytest.mark.parametrize(
    ("argument", "particle", "expected"),
    [
        ((2, 5), 2, [("V", 1, 3), ("ARG1", 3, 5)]),
        ((2, 5), 4, [("V", 1, 2), ("ARG1", 2, 4), ("C-V", 4, 5)]),
        ((2, 5), 3, [("V", 1, 2), ("ARG1", 2, 5)]),
        ((2, 3), 2, [("V", 1, 3)]),
    ],
)
def test_particle_at_argument_boundary_moves_to_the_predicate(argument, particle, expected):
    frame = attach_particles(Frame(1, "a_b.01", [Argument("ARG1", *argument)]), [particle])
    assert [(span.role, span.start, span.end) for span in frame.spans] == expected
