// SpanGCN (Marcheggiani and Titov, 2020) with frozen GloVe vectors, for span-based SRL on CoNLL-2012.
// Predicted trees come from the *auto_conll files. Without those, it reads gold trees.
local get_split_path(split) = 'data/conll2012/%s/data/english/annotations' % split;
local glove = '(https://nlp.stanford.edu/data/glove.6B.zip)#glove.6B.100d.txt';
{
  dataset_reader: {
    type: 'srl_auto',
    style: 'span',
    language: 'en',
    trees: 'constituent',  // The input of model.syntax_encoder.
    pruner_trees: null,
    token_indexers: {
      glove: { type: 'single_id', namespace: 'glove', feature_name: 'text', lowercase_tokens: true },
    },
    source: 'build CoNLL-2012 with the scripts at conll.cemantix.org/2012, from OntoNotes 5.0 of '
            + 'the Linguistic Data Consortium (LDC2013T19)',
  },
  train_data_path: get_split_path('train'),
  validation_data_path: get_split_path('development'),
  datasets_for_vocab_creation: ['train'],
  vocabulary: {
    type: 'srl',
    min_count: {},
    pretrained_files: { glove: glove },
    min_pretrained_embeddings: { glove: 400000 },
    only_include_pretrained_words: true,
  },
  model: {
    type: 'srl_sequence',  // BIO tagging, once per predicate.
    text_field_embedder: {
      token_embedders: {
        glove: { type: 'embedding', vocab_namespace: 'glove', embedding_dim: 100, pretrained_file: glove, trainable: false },
      },
    },
    normalize_words: true,  // Layer normalization of the embeddings.
    indicator_dim: 100,
    encoder: { type: 'highway_lstm', hidden_size: 300, num_layers: 4, recurrent_dropout: 0.1 },
    syntax_encoder: { type: 'span_gcn', dropout: 0.2 },
    join_syntax: false,  // top_encoders read SpanGCN's output alone.
    top_encoders: [{ type: 'highway_lstm', hidden_size: 300, num_layers: 2, recurrent_dropout: 0.1 }],
    scorer: { type: 'bilinear', hidden_dim: 300 },
    decoder: { type: 'crf' },
    predicate_encoder: { type: 'srl_bilstm', hidden_size: 200 },  // Identifies predicates.
    dropout: 0.1,
    predicates: 'given',
    senses: 'predicted',
    constraints: { unique_core: false, continuations: false, references: false, sense_roles: false },
  },
  data_loader: { type: 'srl', batch_sampler: { type: 'srl_cost', batch_size: 32, max_cost: 30000 } },
  trainer: {
    num_epochs: 50,
    optimizer: { type: 'fused_adamw', lr: 1e-3 },
    learning_rate_scheduler: { type: 'reduce_on_plateau', mode: 'max', factor: 0.5, patience: 2 },
    grad_norm: 1,
    validation_metric: '+f1-measure-overall',
    checkpointer: { keep_most_recent_by_count: 1, save_every_num_batches: 200 },
    // Evaluates the best epoch after training.
    callbacks: [{ type: 'srl_test_sets', paths: { in_domain: get_split_path('conll-2012-test') } }],
    run_confidence_checks: false,
  },
}
