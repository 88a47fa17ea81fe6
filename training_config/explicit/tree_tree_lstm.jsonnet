// The tree model of Li et al. (2021) with a Tree-LSTM, for dependency-based SRL on the English Web
// Treebank. It reads gold lemmas, POS tags and dependency trees.
// First run: srl-syntax data ewt data/ewt
{
  dataset_reader: {
    type: 'srl_auto',
    style: 'dependency',  // An argument is its head word.
    language: 'en',
    trees: 'dependency',  // The input of model.syntax_encoder.
    pruner_trees: null,
    token_indexers: {
      tokens: { type: 'single_id', namespace: 'tokens', feature_name: 'text', lowercase_tokens: true },
      lemmas: { type: 'single_id', namespace: 'lemmas', feature_name: 'lemma_', lowercase_tokens: true },
      tags: { type: 'single_id', namespace: 'parts_of_speech', feature_name: 'tag_', lowercase_tokens: false },
      characters: { type: 'srl_characters' },
    },
    source: 'get it with `srl-syntax data ewt data/ewt`',  // Shown if a data file is missing.
  },
  train_data_path: 'data/ewt/train.conllu',
  validation_data_path: 'data/ewt/dev.conllu',
  datasets_for_vocab_creation: ['train'],
  vocabulary: { type: 'srl', min_count: { tokens: 2, lemmas: 2 } },
  model: {
    type: 'srl_tree',  // Scores each word as a dependent of the predicate.
    text_field_embedder: {
      token_embedders: {
        tokens: { type: 'embedding', vocab_namespace: 'tokens', embedding_dim: 64 },
        lemmas: { type: 'embedding', vocab_namespace: 'lemmas', embedding_dim: 64 },
        tags: { type: 'embedding', vocab_namespace: 'parts_of_speech', embedding_dim: 32 },
        characters: { type: 'srl_characters', num_filters: 32, hidden_size: 32 },
      },
    },
    indicator_dim: 16,  // The embedding that marks the predicate.
    encoder: { type: 'srl_bilstm', hidden_size: 128, num_layers: 2, dropout: 0.2, recurrent_dropout: 0 },
    syntax_encoder: { type: 'tree_lstm', hidden_size: 128 },
    scorer: { type: 'biaffine', hidden_dim: 64, dropout: 0.2 },
    root_dim: 64,  // Predicates are identified as dependents of a virtual root.
    dropout: 0.2,
    predicates: 'given',
    senses: 'predicted',
    constraints: { unique_core: false, continuations: false, references: false, sense_roles: false },
    initializer: { regexes: [['token_embedder_(tokens|lemmas|tags)\\.weight', { type: 'normal', std: 0.5 }]] },
  },
  data_loader: { type: 'srl', batch_sampler: { type: 'srl_cost', batch_size: 32, max_cost: 2500 } },
  trainer: {
    num_epochs: 10,
    optimizer: { type: 'fused_adamw', lr: 4e-3 },
    learning_rate_scheduler: { type: 'slanted_triangular', cut_frac: 0.05 },
    grad_norm: 5,
    validation_metric: '+f1-measure-combined',
    checkpointer: { keep_most_recent_by_count: 1, save_every_num_batches: 200 },
    run_confidence_checks: false,
  },
}
