"""Letter case, augmentation, lemmas, soft targets, and the packing of a bundled model."""

import runpy
from dataclasses import replace

import pytest
import torch
from allennlp.data import Batch

import srl_syntax
from srl_syntax.common.archival.quantized_weights import dequantize_state_dict, quantize_state_dict
from srl_syntax.data import Frame, Sentence
from srl_syntax.data.token_deletion import delete_words
from srl_syntax.dataset_readers.augmentation import augment_sentence
from srl_syntax.dataset_readers.fields import SentenceBatch, get_example
from srl_syntax.formats import read_corpus, write_corpus
from srl_syntax.labelling.labeller import Labeller
from srl_syntax.models.heads.graph import EdgeScores
from srl_syntax.modules.nn.precision import get_fast_precisions
from tests.models.test_heads import SPANS, WITH_WORDS
from tests.support import ROOT, build, experiment, random_sentence, seeded, train


@pytest.fixture(scope="module")
def archive(tiny_encoders, tmp_path_factory):
    overrides = WITH_WORDS | {"model.letter_case": {}, "model.pretrained.frozen_layers": 1}
    # The lemma rule and the tag of `sold` need higher loss weights and more epochs.
    overrides["model.heads.lemmas.weight"] = 5
    overrides["model.heads.tags.weight"] = 5
    overrides["trainer.num_epochs"] = 20
    # Otherwise the predictions of so small a model would depend on the CPU's bf16 support.
    overrides["model.training_precision"] = "fp32"
    arguments = {"words": str(tiny_encoders["roberta"]), "also": ["tags", "lemmas", "dependencies"]}
    corpus = {"name": "toy_span", "vary": 0.3}
    params = experiment(overrides, "transformer", corpus=corpus, model="tree", **arguments)
    return train(params, tmp_path_factory.mktemp("model"))


def test_result_has_lemmas_predicate_kind_and_argument_heads(archive):
    result = srl_syntax.load(archive).predict("The farmer sold the horse on Friday.")
    assert result["lemmas"] == ["the", "farmer", "sell", "the", "horse", "on", "Friday", "."]
    (verb,) = result["verbs"]
    assert (verb["kind"], verb["arguments"][0]["head"]) == ("verb", 1)


def test_lemma_is_decoded_with_an_applicable_rule(archive):
    predictor = srl_syntax.load(archive)
    head = predictor.model.heads["lemmas"]
    scores = torch.zeros(1, 4, len(head.labels))
    scores[..., head.ids['["lower", "old", "ell"]']] = 2
    scores[..., head.ids['["lower", "s", ""]']] = 1
    instance = predictor._json_to_instance({"words": ["TOLD", "Zebras", "treaties", "florbs"]})
    lemmas = head.decode(scores, SentenceBatch([get_example(instance)]))
    # The rule alone would give `treatie`.
    assert lemmas == [["tell", "zebra", "treaty", "florb"]]


def test_uppercase_and_lowercase_text_get_equal_scores_from_cased_encoder(tiny_encoders, tmp_path):
    params = experiment(
        {"model.letter_case": {}}, "transformer", words=str(tiny_encoders["roberta"])
    )
    model, reader, _ = build(params, tmp_path)
    # With its initial biases, an untrained graph head predicts no argument.
    for name, parameter in model.heads["frames"].named_parameters():
        if name.endswith(("candidates.output.bias", "argument_term.bias")):
            torch.nn.init.zeros_(parameter)
    labeller = Labeller(model, reader, precision="fp32")

    def predict_scores(text):
        result = labeller.predict_json({"sentence": text, "predicates": [1]})
        return [argument["score"] for argument in result["verbs"][0]["arguments"]]

    upper, lower, mixed = map(predict_scores, ["MIRA SOLD IT", "mira sold it", "Mira sold it"])
    assert upper == lower != mixed


def test_packing_approximates_weights_and_enables_auto_int8(archive, tmp_path):
    pack_script = runpy.run_path(str(ROOT / "scripts/pack_model.py"))
    packed_path = tmp_path / "packed.tar.gz"
    pack_script["main"](archive, packed_path, [SPANS])
    original_model, packed_model = (
        srl_syntax.load(path, precision="fp32").model for path in (archive, packed_path)
    )
    for key, tensor in original_model.state_dict().items():
        assert (
            packed_model.state_dict()[key] - tensor
        ).abs().max() <= tensor.abs().max() / 200 + 1e-7
    assert packed_path.stat().st_size < archive.stat().st_size * 0.6
    tensor = torch.randn(40, 50, 60)
    quantized_state = quantize_state_dict({"heads.scorer": tensor})
    assert quantized_state["heads.scorer"].dtype == torch.int8
    dequantize_state_dict(quantized_state, {"heads.scorer": torch.zeros_like(tensor)})
    assert (quantized_state["heads.scorer"] - tensor).abs().max() <= tensor.abs().max() / 250
    is_fast = "int8" in get_fast_precisions(torch.device("cpu"))
    for cost, expected in ((0.2, is_fast), (0.3, False)):
        packed_model.vocab.attachments["precision_costs"]["int8"] = cost
        assert (
            packed_model.with_precision("auto").backbone.pretrained.precision == "int8"
        ) == expected
    assert original_model.with_precision("auto").backbone.pretrained.precision == "auto"


def test_only_retained_unfrozen_layers_get_adapters(tiny_encoders, tmp_path):
    def get_trainable_layers(**settings):
        overrides = {f"model.pretrained.{key}": value for key, value in settings.items()}
        params = experiment(
            overrides, "transformer", words=str(tiny_encoders["bert"]), adapter_rank=2
        )
        encoder = build(params, tmp_path)[0].backbone.pretrained.encoder
        return {
            name.split(".")[2]
            for name, parameter in encoder.named_parameters()
            if parameter.requires_grad
        }

    assert get_trainable_layers(frozen_layers=1) == {"1"}
    assert get_trainable_layers(num_layers=1) == {"0"}


def test_delete_words_preserves_remaining_annotations():
    for rng in seeded(200):
        sentence = random_sentence(rng, "span", ["tags", "dependencies", "constituents"])
        sentence = replace(sentence, words=tuple(map(str, range(len(sentence)))))
        removed_indices = set(rng.sample(range(len(sentence)), rng.randrange(len(sentence))))

        def get_remaining_spans(annotated, removed_indices=removed_indices):
            spans = []
            for frame in annotated.frames:
                predicate = annotated.words[frame.index]
                for argument in frame.arguments:
                    words = annotated.words[argument.start : argument.end]
                    remaining = [word for word in words if int(word) not in removed_indices]
                    if remaining and int(predicate) not in removed_indices:
                        spans.append((predicate, argument.role, remaining))
            return sorted(spans)

        shortened = delete_words(sentence, removed_indices)
        assert get_remaining_spans(shortened) == get_remaining_spans(sentence)
        for word, head in zip(shortened.words, shortened.dependencies.heads, strict=True):
            expected = sentence.dependencies.heads[int(word)]
            while expected - 1 in removed_indices:
                expected = sentence.dependencies.heads[expected - 1]
            assert expected == (head and int(shortened.words[head - 1]) + 1)


def test_headline_augmentation_deletes_articles_auxiliary_and_full_stop():
    sentences = list(read_corpus(SPANS, needs=["dependencies"]))
    assert [augment_sentence(sentence, 0) for sentence in sentences] == sentences
    prefix = ("The", "bridge", "was", "built")
    (original,) = (sentence for sentence in sentences if sentence.words[:4] == prefix)
    # Augmentation is seeded with the words, so changing one word gives a new random outcome.
    forms = {}
    for index in range(40):
        variant = replace(original, words=(*original.words[:5], f"x{index}", *original.words[6:]))
        augmented = augment_sentence(variant, 1)
        forms[augmented.words[:3]] = augmented
    assert {*forms} == {
        ("The", "bridge", "was"),
        ("Bridge", "built", "by"),
        ("Bridge", "Built", "by"),
        ("Bridge", "Built", "By"),
    }
    headline = forms["Bridge", "Built", "By"]
    assert headline.words[-1] == "Farmers"
    assert [frame.sense for frame in headline.frames] == ["build.01"]
    assert [
        (argument.role, argument.start, argument.end) for argument in headline.frames[0].arguments
    ] == [
        ("ARG1", 0, 1),
        ("ARG0", 2, 5),
    ]


@pytest.mark.parametrize("soft", [True, False])
def test_argument_score_is_soft_target_only_if_corpus_sets_soft(tiny_encoders, tmp_path, soft):
    sentence = next(read_corpus(SPANS))
    argument = replace(sentence.frames[0].arguments[0], score=0.7)
    path = tmp_path / "a"
    write_corpus([Sentence(sentence.words, [Frame(2, "sell.01", [argument])])], path, "srl_jsonl")
    corpus = {"train": str(path), "dev": str(path), "soft": soft}
    model, _, instances = build(
        experiment(None, "transformer", corpus=corpus, words=str(tiny_encoders["bert"])), tmp_path
    )
    (gold,) = Batch(instances).as_tensor_dict()["sentences"].gold
    edges = torch.tensor([[[0.0, 1.0], [0.0, 2.0]]], requires_grad=True)
    scores = EdgeScores(None, edges, [[(argument.start, argument.end), (4, 5)]])
    model.heads["frames"].role_loss(scores, gold.frames).backward()
    targets = (edges.softmax(2) - edges.grad)[0, :, 1]
    assert targets.tolist() == pytest.approx([0.7 if soft else 1, 0], abs=1e-6)
