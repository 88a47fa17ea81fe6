// As ewt_joint, with data on rare senses from PropBank's frame files: their examples and role descriptions.
// First run: srl-syntax data ewt data/ewt; srl-syntax data propbank_examples data/propbank_examples
(import 'lib/srl.libsonnet').transformer(
  corpus=['ewt_span', 'propbank_examples'],
  words='sentence-transformers/all-MiniLM-L6-v2',
  also=['tags', 'dependencies'],
) + {
  model+: { role_cue_dim: 64 },
  trainer+: { num_epochs: 4 },
}
