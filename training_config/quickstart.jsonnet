// A small BiLSTM tagger for span-based SRL, which trains on the fixtures in seconds.
// It reads no POS tags or trees, so it labels raw sentences.
{
  dataset_reader: {
    type: 'srl_auto',  // Detects the file format.
    style: 'span',
    language: 'en',
    trees: null,
    pruner_trees: null,
    token_indexers: {
      tokens: { type: 'single_id', namespace: 'tokens', feature_name: 'text', lowercase_tokens: true },
      lemmas: { type: 'single_id', namespace: 'lemmas', feature_name: 'lemma_', lowercase_tokens: true },
      characters: { type: 'srl_characters' },
    },
  },
  train_data_path: 'fixtures/train.gold_conll',
  validation_data_path: 'fixtures/dev.gold_conll',
  datasets_for_vocab_creation: ['train'],
  vocabulary: { type: 'srl', min_count: { tokens: 1, lemmas: 1 } },
  model: {
    type: 'srl_sequence',  // BIO tagging, once per predicate. The model infers every input_dim.
    text_field_embedder: {
      token_embedders: {
        tokens: { type: 'embedding', vocab_namespace: 'tokens', embedding_dim: 32 },
        lemmas: { type: 'embedding', vocab_namespace: 'lemmas', embedding_dim: 16 },
        characters: { type: 'srl_characters', num_filters: 16, hidden_size: 16 },
      },
    },
    indicator_dim: 16,  // The embedding that marks the predicate.
    encoder: { type: 'srl_bilstm', hidden_size: 48, num_layers: 2, dropout: 0.1, recurrent_dropout: 0 },
    scorer: { type: 'mlp', hidden_dim: 64 },
    predicate_encoder: { type: 'srl_bilstm', hidden_size: 32 },  // Identifies predicates.
    dropout: 0.1,
    predicates: 'given',  // Uses the input's predicates if it marks any.
    senses: 'predicted',
    constraints: { unique_core: false, continuations: false, references: false, sense_roles: false },
    initializer: { regexes: [['token_embedder_(tokens|lemmas|tags)\\.weight', { type: 'normal', std: 0.5 }]] },
  },
  data_loader: {
    type: 'srl',
    // max_cost limits padded words times predicates per batch, which bounds memory.
    batch_sampler: { type: 'srl_cost', batch_size: 4, max_cost: 2000 },
  },
  trainer: {
    num_epochs: 40,
    optimizer: { type: 'fused_adamw', lr: 1e-2 },
    grad_norm: 5,
    validation_metric: '+f1-measure-combined',
    checkpointer: { keep_most_recent_by_count: 1, save_every_num_batches: 200 },
    run_confidence_checks: false,
  },
}
