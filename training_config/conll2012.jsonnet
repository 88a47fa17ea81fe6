// Li et al.'s graph model with a GCN on CoNLL-2012. The directory holds train, development and
// conll-2012-test. Predicted trees come from each file's *auto_conll counterpart. Version 12 has
// none: then the gold trees are read, and the metrics say so, unless you set `companion`.
(import 'lib/srl.libsonnet').experiment(
  corpus='conll2012',
  path='data/conll2012',
  model='graph',
  encoder='gcn',
  words=['glove', 'elmo'],
  size='paper',
  test=true,
)
