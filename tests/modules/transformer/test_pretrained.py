import itertools
import json
import pickle
import shutil
import sqlite3

import pytest
import torch
from allennlp.common.checks import ConfigurationError
from transformers import AutoModel, AutoModelForMaskedLM, AutoTokenizer

from srl_syntax.modules.transformer.packed_bert import PackedBert
from srl_syntax.modules.transformer.pretrained import PretrainedEmbedder
from srl_syntax.modules.transformer.subwords import MAX_SUBWORDS_PER_WORD, split_into_windows
from tests.support import randomized

FAMILIES = ["bert", "roberta", "xlm-roberta", "albert", "modernbert", "electra", "xlnet"]
WORDS = ["The", "zookeeper", "did", "n't", "feed", "Zoë", "'s", "owls", "."]


@pytest.fixture(params=FAMILIES)
def embedder(request, tiny_encoders):
    return PretrainedEmbedder(str(tiny_encoders[request.param]))


def test_windows_output_each_subword_once_with_context():
    for size in range(1, 14):
        for length in range(50):
            windows = split_into_windows(length, size)
            output_indices = [index for window in windows for index in window.output_range]
            assert output_indices == list(range(length))
            assert len(windows) <= 1 or length > size
            for start, end, output_range in windows:
                assert end - start == min(size, length)
                assert start == 0 or output_range.start - start >= size // 4
                assert end == length or end - output_range.stop >= size // 4


def assert_matches_transformers(embedder, name):
    tokenizer = AutoTokenizer.from_pretrained(name)
    encoding = tokenizer(" ".join(WORDS), return_tensors="pt")
    ids, word_indices = embedder.tokenizer.split(WORDS)
    assert embedder.tokenizer.add_special_tokens(ids) == encoding.input_ids[0].tolist()
    subwords_by_word = [
        tokenizer.tokenize(" " + word if i else word) for i, word in enumerate(WORDS)
    ]
    assert word_indices == [
        index for index, subwords in enumerate(subwords_by_word) for _ in subwords
    ]
    states = AutoModel.from_pretrained(name)(input_ids=encoding.input_ids).last_hidden_state[0]
    states = states[len(embedder.tokenizer.prefix) :][: len(ids)]
    expected = [states[torch.tensor(word_indices) == word].mean(0) for word in range(len(WORDS))]
    actual = embedder([["Go"], WORDS, WORDS * 2], 2 * len(WORDS))[1]
    torch.testing.assert_close(actual[: len(WORDS)], torch.stack(expected), atol=1e-4, rtol=1e-4)
    assert not actual[len(WORDS) :].any()


@pytest.mark.parametrize("family", FAMILIES)
def test_word_embedding_is_the_mean_of_its_subword_states(tiny_encoders, tmp_path, family):
    name, options = str(tiny_encoders[family]), {"serialization_dir": str(tmp_path)}
    embedder = PretrainedEmbedder(name, **options)
    assert_matches_transformers(embedder, name)
    assert isinstance(embedder.encoder, PackedBert) == (family in FAMILIES[:3])
    (tmp_path / "weights.th").touch()
    archived = PretrainedEmbedder("deleted-directory", **options)
    archived.load_state_dict(embedder.state_dict())
    assert_matches_transformers(archived, name)


@pytest.mark.parametrize("family", FAMILIES)
def test_long_sentence_with_unusual_words_matches_windowed_transformers(tiny_encoders, family):
    name, max_length = str(tiny_encoders[family]), 48
    embedder = PretrainedEmbedder(name, max_length=max_length)
    words = ["Birds", "\u200b", "", "\u0361", " ", "</s>", "x" * 5000, *WORDS * 130, ""]
    with torch.device("meta"):
        actual = embedder([words], len(words))[0]

    tokenizer = embedder.tokenizer
    ids, word_indices = tokenizer.split(words)
    subword_counts = torch.tensor(word_indices).bincount()
    assert len(subword_counts) == len(words)
    assert 1 <= subword_counts.min() <= subword_counts.max() <= MAX_SUBWORDS_PER_WORD

    # The reference encodes one window at a time, without padding or packing.
    model = AutoModel.from_pretrained(name)
    windows = split_into_windows(len(ids), max_length - len(tokenizer.prefix + tokenizer.suffix))
    assert len(windows) > 10
    subword_states = []
    for start, end, output_range in windows:
        input_ids = torch.tensor([tokenizer.prefix + ids[start:end] + tokenizer.suffix])
        states = model(input_ids=input_ids).last_hidden_state[0, len(tokenizer.prefix) :]
        subword_states.append(states[output_range.start - start : output_range.stop - start])
    states_by_word = torch.cat(subword_states).split(subword_counts.tolist())
    expected = torch.stack([states.mean(0) for states in states_by_word])
    torch.testing.assert_close(actual, expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("family", FAMILIES)
def test_layer_mix_is_a_weighted_sum_of_normalized_layers(tiny_encoders, family):
    embedder = PretrainedEmbedder(str(tiny_encoders[family]), mix_layers=True)
    weights = torch.tensor([0.5, 0.2, 0.3])
    for parameter, weight in zip(embedder.mix.scalar_parameters, weights, strict=True):
        torch.nn.init.constant_(parameter, weight.log())
    subwords, _ = embedder.tokenizer.split(["zookeeper"])
    start = len(embedder.tokenizer.prefix)
    ids = torch.tensor([embedder.tokenizer.add_special_tokens(subwords)])
    encoder = AutoModel.from_pretrained(tiny_encoders[family])
    layers = torch.cat(encoder(input_ids=ids, output_hidden_states=True).hidden_states)
    normalized = torch.nn.functional.layer_norm(layers, [16])[:, start : start + len(subwords)]
    actual = embedder([["zookeeper"], WORDS], len(WORDS))[0, 0]
    torch.testing.assert_close(actual, weights @ normalized.mean(1), atol=1e-4, rtol=1e-4)
    assert sum(parameter.requires_grad for parameter in embedder.parameters()) == 4


def test_training_attention_differs_from_evaluation_only_by_dropout(tiny_encoders):
    embedder = randomized(PretrainedEmbedder(str(tiny_encoders["bert"]), trainable=True))
    sentences = [WORDS, ["Go"]]
    expected = embedder.eval()(sentences, 9)
    for name, module in embedder.train().named_modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 1e-9 if ".attend." in name else 0
    torch.testing.assert_close(embedder(sentences, 9), expected, atol=1e-4, rtol=1e-4)
    embedder.encoder.encoder["layer"][0].attend.dropout.p = 0.5
    assert not torch.allclose(embedder(sentences, 9), expected, atol=1e-3)


@pytest.mark.parametrize("family", ["bert", "xlnet"])
def test_freeze_pieces_freezes_only_the_subword_embeddings(tiny_encoders, family):
    embedder = PretrainedEmbedder(str(tiny_encoders[family]), trainable=True, freeze_pieces=True)
    assert [p.shape for p in embedder.parameters() if not p.requires_grad] == [(400, 16)]


def test_frozen_encoder_has_no_dropout(embedder):
    assert torch.equal(embedder.train()([WORDS], 9), embedder([WORDS], 9))


def test_frozen_hub_weights_are_stored_as_a_revision(hub_encoder, tmp_path):
    embedder = PretrainedEmbedder(hub_encoder, serialization_dir=str(tmp_path))
    assert_matches_transformers(embedder, hub_encoder)
    origin = json.loads((tmp_path / "vocabulary/.pretrained/origin.json").read_text())
    assert len(origin["revision"]) == 40
    assert embedder.state_dict() == {}
    reloaded = PretrainedEmbedder(hub_encoder, serialization_dir=str(tmp_path))
    reloaded.load_state_dict({})
    assert torch.equal(reloaded([WORDS], 9), embedder([WORDS], 9))


def test_only_adapters_are_trained_and_saved(hub_encoder, tmp_path):
    def build_embedder():
        return PretrainedEmbedder(hub_encoder, adapter_rank=4, serialization_dir=str(tmp_path))

    embedder = build_embedder()
    assert_matches_transformers(embedder.eval(), hub_encoder)
    before = embedder([WORDS], 9)
    embedder.train()([WORDS], 9)[..., 0].sum().backward()
    torch.optim.SGD(embedder.parameters(), 0.1).step()
    after = embedder.eval()([WORDS], 9)
    assert not torch.allclose(before, after, atol=0.01)
    state = embedder.state_dict()
    assert set(state) == {n for n, p in embedder.named_parameters() if p.grad is not None}
    # Six layers and rank 4. Each layer has four attention and two feed-forward matrices.
    assert sum(map(torch.numel, state.values())) == 6 * 4 * (4 * 2 * 384 + 2 * (384 + 1536))

    reloaded = build_embedder().eval()
    reloaded([WORDS], 9)
    reloaded.load_state_dict(state)
    assert torch.equal(reloaded([WORDS], 9), after)
    # In training mode, the adapters are separate layers, not merged into the weights.
    reloaded.train().encoder.eval()
    torch.testing.assert_close(reloaded([WORDS], 9), after, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("precision", ["bf16", "int8"])
def test_reduced_precision_copy_approximates_fp32_and_preserves_the_original(
    embedder, precision, monkeypatch
):
    monkeypatch.setattr("srl_syntax.modules.nn.precision.has_fast_bf16", lambda _: True)
    torch.manual_seed(0)
    randomized(embedder.eval())
    exact = embedder([WORDS], 9)
    with torch.device("meta"):
        approximate = embedder.with_precision(precision)([WORDS, ["Go"]], 9)[:1]
    assert 0 < (approximate - exact).norm() < 0.05 * exact.norm()
    assert torch.equal(embedder([WORDS], 9), exact)


def test_int8_embedder_can_be_pickled(tiny_encoders):
    embedder = PretrainedEmbedder(str(tiny_encoders["bert"])).eval().with_precision("int8")
    assert torch.equal(pickle.loads(pickle.dumps(embedder))([WORDS], 9), embedder([WORDS], 9))


class TestCache:
    def run_embedder(self, directory, cache, sentences, training=True, **options):
        """Return the embeddings, and the number of windows that the encoder processed."""
        embedder = PretrainedEmbedder(str(directory), mix_layers=True, cache=str(cache), **options)
        rows = []
        embedder.encoder.register_forward_pre_hook(lambda _, inputs: rows.extend(inputs[1].mask))
        with torch.device("meta"):
            return embedder.train(training)(sentences, len(WORDS)), len(rows)

    def test_sentence_is_computed_once_for_each_encoder(self, tiny_encoders, tmp_path):
        bert, sentences = tiny_encoders["bert"], [WORDS, [], ["Go"]]
        exact, _ = self.run_embedder(bert, tmp_path, sentences, training=False)
        assert not list(tmp_path.iterdir())
        first, num_first_windows = self.run_embedder(bert, tmp_path, sentences)
        torch.testing.assert_close(first, exact, atol=3e-3, rtol=0)
        reloaded, num_new_windows = self.run_embedder(bert, tmp_path, [["Stop"], *sentences])
        assert (num_first_windows, num_new_windows) == (2, 1) and torch.equal(reloaded[1:], first)
        assert self.run_embedder(tiny_encoders["electra"], tmp_path, sentences)[1] == 2
        assert self.run_embedder(bert, tmp_path, sentences, max_length=60)[1] == 2
        assert self.run_embedder(bert, tmp_path, sentences, trainable=True)[1] == 2

    def test_mixed_precision_caches_the_same_features(self, tiny_encoders, tmp_path):
        with torch.autocast("cpu"):
            mixed, _ = self.run_embedder(tiny_encoders["bert"], tmp_path / "mixed", [WORDS])
        assert torch.equal(mixed, self.run_embedder(tiny_encoders["bert"], tmp_path, [WORDS])[0])

    def test_random_pooler_weights_do_not_affect_the_fingerprint(self, tiny_encoders, tmp_path):
        directory = shutil.copytree(tiny_encoders["roberta"], tmp_path / "encoder")
        AutoModelForMaskedLM.from_pretrained(directory).save_pretrained(directory)
        assert [self.run_embedder(directory, tmp_path / "cache", [WORDS])[1] for _ in range(2)] == [
            1,
            0,
        ]

    @pytest.mark.parametrize("failure", ["full", "corrupt", "not a directory"])
    def test_cache_failure_warns_once_and_preserves_the_output(
        self, tiny_encoders, tmp_path, monkeypatch, caplog, failure
    ):
        bert, cache = tiny_encoders["bert"], tmp_path / "cache"
        expected, _ = self.run_embedder(bert, tmp_path / "other", [WORDS])
        self.run_embedder(bert, cache, [["Go"]])
        (file,) = cache.iterdir()
        if failure == "full":

            def connect_to_full_disk(path, timeout, connect=sqlite3.connect):
                return connect(path).execute("PRAGMA max_page_count = 1").connection

            monkeypatch.setattr(sqlite3, "connect", connect_to_full_disk)
        elif failure == "corrupt":
            file.write_bytes(b"not a database" * 100)
        sentences = list(itertools.islice(itertools.permutations(WORDS), 200))
        actual, _ = self.run_embedder(
            bert, file if failure == "not a directory" else cache, sentences
        )
        torch.testing.assert_close(actual[:1], expected, atol=3e-3, rtol=0)
        assert caplog.text.count("computed in each epoch") == 1


def test_adapters_need_linear_layers(tiny_encoders, tmp_path):
    import transformers

    shutil.copytree(tiny_encoders["roberta"], tmp_path / "gpt2")
    config = transformers.GPT2Config(vocab_size=400, n_embd=8, n_layer=1, n_head=2)
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path / "gpt2")
    with pytest.raises(ConfigurationError, match="no plain linear layers for adapters"):
        PretrainedEmbedder(str(tmp_path / "gpt2"), adapter_rank=2)
