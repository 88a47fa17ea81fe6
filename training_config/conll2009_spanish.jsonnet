// Li et al.'s graph model with a GCN on CoNLL-2009 Spanish.
// It reads the task's predicted lemmas, tags and trees.
(import 'lib/srl.libsonnet').experiment(
  corpus='conll2009_spanish',
  path='data/conll2009/CoNLL2009-ST-Spanish',
  model='graph',
  encoder='gcn',
  words='fasttext',
  size='paper',
  test=true,
)
