// SpanGCN on FrameNet 1.7, with gold frames. FrameNet has no trees: a parser's must lie beside
// each document, as DOCUMENT.trees.
(import 'lib/srl.libsonnet').span_gcn(
  corpus='framenet17',
  path='data/framenet',
  companion='{stem}.trees',
  frames='gold',
  words='glove',
  size='paper',
  test=true,
)
