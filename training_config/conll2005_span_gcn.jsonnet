// SpanGCN on CoNLL-2005, scored on WSJ and Brown. conll2005.jsonnet says what the directory holds.
(import 'lib/srl.libsonnet').span_gcn(
  corpus='conll2005',
  path='data/conll2005',
  words='glove',
  size='paper',
  test=true,
)
