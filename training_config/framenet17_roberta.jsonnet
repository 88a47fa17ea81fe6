// Frame elements on FrameNet 1.7 with gold frames, from words alone, over a frozen RoBERTa.
// First run: srl-syntax data framenet data/framenet
(import 'lib/srl.libsonnet').experiment(
  corpus='framenet17',
  model='tree',
  words='FacebookAI/roberta-base',
  tags=false,
)
