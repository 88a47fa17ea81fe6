// Li et al.'s graph model with a GCN on CoNLL-2005, scored on WSJ and Brown.
// The directory holds train-set, dev-set, test.wsj and test.brown, as the task's scripts paste them.
// The files do not say if their trees are gold, so the metrics call them undeclared. If they are the
// task's predicted ones, set `dataset_reader.file_syntax` to 'predicted'.
(import 'lib/srl.libsonnet').experiment(
  corpus='conll2005',
  path='data/conll2005',
  parsers=['nltk'],
  model='graph',
  encoder='gcn',
  words=['glove', 'elmo'],
  size='paper',
  test=true,
)
