// Span-based SRL on EWT from words alone, with a small fine-tuned encoder. It is built for speed.
// First run: srl-syntax data ewt data/ewt
(import 'lib/srl.libsonnet').transformer(
  corpus='ewt_span',
  words='sentence-transformers/all-MiniLM-L6-v2',
)
