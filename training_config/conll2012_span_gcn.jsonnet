// SpanGCN on CoNLL-2012. conll2012.jsonnet says what the directory holds.
(import 'lib/srl.libsonnet').span_gcn(
  corpus='conll2012',
  path='data/conll2012',
  words='glove',
  size='paper',
  test=true,
)
