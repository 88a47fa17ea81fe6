"""Small Hugging Face encoders, each with its family's kind of tokenizer: the same in every run."""

from collections import Counter

import torch
import transformers as hf
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

from srl_syntax.formats import read_corpus
from tests.support import FIXTURES

SPECIALS = {"cls_token": "<s>", "pad_token": "<pad>", "sep_token": "</s>", "unk_token": "<unk>"}
SIZE = 400


# The WordPiece and Unigram trainers break ties in a random order, so their pieces are listed here:
# the letters, and the words that come more than once.
def _letters_and_words(words):
    common = sorted(word for word, count in Counter(words).items() if count > 1 and len(word) > 1)
    return sorted(set("".join(words))), common


def _wordpiece(words):
    letters, common = _letters_and_words([word.lower() for word in words])
    pieces = [*SPECIALS.values(), *letters, *(f"##{letter}" for letter in letters), *common]
    numbers = {piece: number for number, piece in enumerate(pieces[:SIZE])}
    tokenizer = Tokenizer(models.WordPiece(numbers, unk_token="<unk>"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return tokenizer


def _unigram(words):
    letters, common = _letters_and_words(words)
    pieces = [*SPECIALS.values(), "▁", *letters, *(f"▁{word}" for word in common)]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces[:SIZE]], unk_id=3))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.add_special_tokens([*SPECIALS.values()])
    return tokenizer


def _byte_pairs(words):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    trainer = trainers.BpeTrainer(
        vocab_size=SIZE,
        special_tokens=[*SPECIALS.values()],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator([" ".join(words)], trainer)
    return tokenizer


def write_all(root):
    """Give each family's folder."""
    ids = {"pad_token_id": 1, "bos_token_id": 0, "eos_token_id": 2}
    sizes = {"hidden_size": 16, "intermediate_size": 32, "max_position_embeddings": 66}
    shape = {"vocab_size": SIZE, "num_hidden_layers": 2, "num_attention_heads": 2, **sizes, **ids}
    xlnet = hf.XLNetConfig(vocab_size=SIZE, d_model=16, n_layer=2, n_head=2, d_inner=32)
    families = {
        "bert": (_wordpiece, hf.BertConfig(**shape)),
        "roberta": (_byte_pairs, hf.RobertaConfig(**shape)),
        "xlm-roberta": (_unigram, hf.XLMRobertaConfig(**shape)),
        "albert": (_unigram, hf.AlbertConfig(**shape, embedding_size=8)),
        "modernbert": (_byte_pairs, hf.ModernBertConfig(**shape, cls_token_id=0, sep_token_id=2)),
        "electra": (_wordpiece, hf.ElectraConfig(**shape, embedding_size=8)),
        "xlnet": (_unigram, xlnet),
    }
    words = [word for s in read_corpus(FIXTURES / "train.conllu") for word in s.words]
    for family, (make_tokenizer, config) in families.items():
        tokenizer = make_tokenizer(words)
        tokenizer.post_processor = processors.TemplateProcessing(
            "$A </s> <s>" if family == "xlnet" else "<s> $A </s>",
            special_tokens=[("</s>", 2), ("<s>", 0)],
        )
        wrapped = hf.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **SPECIALS)
        wrapped.save_pretrained(root / family)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            hf.AutoModel.from_config(config).save_pretrained(root / family)
    return {family: root / family for family in families}
