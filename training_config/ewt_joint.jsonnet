// Roles, tags and dependencies on EWT, from words alone, in one pass of a small encoder.
// First run: srl-syntax data ewt data/ewt
(import 'lib/srl.libsonnet').transformer(
  corpus='ewt_span',
  words='sentence-transformers/all-MiniLM-L6-v2',
  also=['tags', 'dependencies'],
)
