// Li et al.'s graph model with a GCN on CoNLL-2008, scored on WSJ and Brown.
// Its own trees are gold, so predicted trees replace them. First run:
// allennlp train training_config/ewt_dependency_parser.jsonnet -s runs/dependency_parser
(import 'lib/srl.libsonnet').experiment(
  corpus='conll2008',
  path='data/conll2008',
  parsers=['runs/dependency_parser'],
  model='graph',
  encoder='gcn',
  words=['glove', 'elmo'],
  size='paper',
  test=true,
)
