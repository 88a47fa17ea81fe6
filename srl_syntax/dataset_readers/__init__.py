"""Dataset readers, fields and batching: from `Sentence` to AllenNLP's `Instance` and tensors."""

from srl_syntax.common.plugins import check_allennlp_conflict

check_allennlp_conflict()
