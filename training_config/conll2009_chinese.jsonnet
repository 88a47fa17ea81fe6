// Li et al.'s graph model with a GCN on CoNLL-2009 Chinese.
// It reads the task's predicted lemmas, tags and trees.
(import 'lib/srl.libsonnet').experiment(
  corpus='conll2009_chinese',
  path='data/conll2009/CoNLL2009-ST-Chinese',
  model='graph',
  encoder='gcn',
  words='fasttext',
  size='paper',
  test=true,
)
