// The hyperparameters for each value of `size`. `hidden_size` and `sa_lstm_size` are the sizes of one
// direction of the BiLSTM and the SA-LSTM, and `highway_size` is that of a highway LSTM. `graph`, `span_gcn` and
// `transformer` hold the overrides for those models, and `framenet` those for SpanGCN on FrameNet.
{
  // Trains in seconds on the fixtures.
  tiny: {
    word_dim: 32, lemma_dim: 16, tag_dim: 16, character_dim: 16, min_count: 1, feature_cache: null,
    hidden_size: 48, num_layers: 2, num_gcn_layers: 1, sa_lstm_size: 48,
    mlp_dim: 64, biaffine_dim: 32, predicate_tagger_dim: 32,
    dropout: 0.1, recurrent_dropout: 0,
    learning_rate: 1e-2, scheduler: null, grad_norm: 5, batch_size: 4, max_cost: 2000, num_epochs: 40,
    validation_metric: $.small.validation_metric,
    graph: { biaffine_dim: 48, distance_dim: 0, predicate_beam: null, widen_beam: 1, scheduler: $.small.scheduler },
    span_gcn: { highway_size: 48, indicator_dim: 16, num_layers: 2, gcn_dropout: 0.1, framenet: {} },
    transformer: $.small.transformer {
      projection_dim: 32, hidden_size: 48, batch_size: 4, num_epochs: 10,
      fine_tuning+: { min_batches: 1 },
      student+: { batch_size: 4, min_batches: 1, feature_cache: null },
    },
  },
  // For EWT on two cores.
  small: {
    word_dim: 64, lemma_dim: 64, tag_dim: 32, character_dim: 32, min_count: 2, feature_cache: 'data/features',
    hidden_size: 128, num_layers: 2, num_gcn_layers: 1, sa_lstm_size: 64,
    mlp_dim: 128, biaffine_dim: 64, predicate_tagger_dim: 64,
    dropout: 0.2, recurrent_dropout: 0,
    learning_rate: 4e-3, scheduler: { type: 'slanted_triangular', cut_frac: 0.05 }, grad_norm: 5,
    batch_size: 32, max_cost: 2500, num_epochs: 10,
    validation_metric: '+f1-measure-combined',
    // The graph model encodes a sentence once; the other models encode it once per predicate.
    graph: {
      num_layers: 3, biaffine_dim: 96, distance_dim: 16, predicate_beam: 0.4, widen_beam: 1.5,
      dropout: 0.3, max_cost: 6000, num_epochs: 22,
    },
    span_gcn: {
      highway_size: 128, indicator_dim: 32, num_layers: 2, gcn_dropout: 0.2, dropout: 0.1, recurrent_dropout: 0.1,
      framenet: { biaffine_dim: 48 },
    },
    transformer: {
      projection_dim: 192, hidden_size: 160, biaffine_dim: 64, dropout: 0.15,
      learning_rate: 6e-3, encoder_learning_rate: 3e-4, lora_learning_rate: 5e-4, average_decay: 0.99,
      batch_size: 64, max_cost: 2500, num_epochs: 9,
      // For the auxiliary heads.
      loss_weights: { tags: 1, lemmas: 1, dependencies: 2, constituents: 1 },
      // Overrides for a model with `start_from`, whose corpus is often small.
      fine_tuning: {
        learning_rate: 3e-3, encoder_learning_rate: 1e-4, lora_learning_rate: 3e-4, batch_size: 16, min_batches: 40,
      },
      // Overrides for distillation into a new encoder. The heads are already trained.
      student: { learning_rate: 1e-3, batch_size: 32, num_epochs: 3, min_batches: 40, feature_cache: 'data/features' },
    },
  },
  // Li et al. (2021), section 5, and Marcheggiani and Titov (2020).
  paper: {
    word_dim: 100, lemma_dim: 100, tag_dim: 100, character_dim: 50, min_count: 2, feature_cache: 'data/features',
    hidden_size: 400, num_layers: 3, num_gcn_layers: 1, sa_lstm_size: 400,
    mlp_dim: 300, biaffine_dim: 300, predicate_tagger_dim: 200,
    dropout: 0.2, recurrent_dropout: 0.2,
    learning_rate: 2e-3, scheduler: null, grad_norm: 5, batch_size: 64, max_cost: 30000, num_epochs: 50,
    validation_metric: '+f1-measure-overall',
    graph: { predicate_tagger_dim: 150, distance_dim: 0, predicate_beam: null, widen_beam: 1 },
    span_gcn: {
      highway_size: 300, biaffine_dim: self.highway_size, indicator_dim: 100, num_layers: 4,
      gcn_dropout: 0.2, dropout: 0.1, recurrent_dropout: 0.1,
      learning_rate: 1e-3, grad_norm: 1, batch_size: 32,
      scheduler: { type: 'reduce_on_plateau', mode: 'max', factor: 0.5, patience: 2 },
      framenet: { highway_size: 200, batch_size: 8, gcn_dropout: 0.1 },
    },
    transformer: error "neither paper has this model: use size='small'",
  },
}
