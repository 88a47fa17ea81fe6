// Li et al.'s graph model with a GCN on CoNLL-2009 Japanese.
// It reads the task's predicted lemmas, tags and trees.
(import 'lib/srl.libsonnet').experiment(
  corpus='conll2009_japanese',
  path='data/conll2009/CoNLL2009-ST-Japanese',
  model='graph',
  encoder='gcn',
  words='fasttext',
  size='paper',
  test=true,
)
