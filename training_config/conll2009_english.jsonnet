// Li et al.'s graph model with a GCN on CoNLL-2009 English, scored on WSJ and Brown.
// It reads the task's predicted lemmas, tags and trees.
(import 'lib/srl.libsonnet').experiment(
  corpus='conll2009_english',
  path='data/conll2009/CoNLL2009-ST-English',
  model='graph',
  encoder='gcn',
  words=['glove', 'elmo'],
  size='paper',
  test=true,
)
