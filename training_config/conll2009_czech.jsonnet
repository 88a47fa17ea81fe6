// Li et al.'s graph model with a GCN on CoNLL-2009 Czech, scored in and out of domain.
// It reads the task's predicted lemmas, tags and trees.
(import 'lib/srl.libsonnet').experiment(
  corpus='conll2009_czech',
  path='data/conll2009/CoNLL2009-ST-Czech',
  model='graph',
  encoder='gcn',
  words='fasttext',
  size='paper',
  test=true,
)
