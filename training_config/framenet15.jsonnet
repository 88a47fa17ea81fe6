// SpanGCN on FrameNet 1.5, with gold frames. FrameNet has no trees, so first run:
// allennlp train training_config/ewt_constituency_parser.jsonnet -s runs/constituency_parser
(import 'lib/srl.libsonnet').span_gcn(
  corpus='framenet15',
  path='data/fndata-1.5',
  parsers=['runs/constituency_parser'],
  frames='gold',
  words='glove',
  size='paper',
  test=true,
)
