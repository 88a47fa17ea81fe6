// The graph model of Li et al. (2021) with a syntactic GCN, GloVe and ELMo, for dependency-based SRL
// on CoNLL-2009 English.
local data = 'data/conll2009/CoNLL2009-ST-English/CoNLL2009-ST-';
local glove = '(https://nlp.stanford.edu/data/glove.6B.zip)#glove.6B.100d.txt';
local elmo = 'https://allennlp.s3.amazonaws.com/models/elmo/2x4096_512_2048cnn_2xhighway/elmo_2x4096_512_2048cnn_2xhighway';
{
  dataset_reader: {
    type: 'srl_auto',
    style: 'dependency',
    language: 'en',
    syntax: 'predicted',  // The shared task's predicted lemmas, POS tags and trees.
    trees: 'dependency',  // The input of model.syntax_encoder.
    pruner_trees: null,
    token_indexers: {
      tokens: { type: 'single_id', namespace: 'tokens', feature_name: 'text', lowercase_tokens: true },
      lemmas: { type: 'single_id', namespace: 'lemmas', feature_name: 'lemma_', lowercase_tokens: true },
      tags: { type: 'single_id', namespace: 'parts_of_speech', feature_name: 'tag_', lowercase_tokens: false },
      characters: { type: 'srl_characters' },
      glove: { type: 'single_id', namespace: 'glove', feature_name: 'text', lowercase_tokens: true },
      elmo: { type: 'elmo_characters' },
    },
    source: 'CoNLL-2009 English comes from the Linguistic Data Consortium, as LDC2012T04',
  },
  train_data_path: data + 'English-train.txt',
  validation_data_path: data + 'English-development.txt',
  datasets_for_vocab_creation: ['train'],
  vocabulary: {
    type: 'srl',
    min_count: { tokens: 2, lemmas: 2 },
    pretrained_files: { glove: glove },
    min_pretrained_embeddings: { glove: 400000 },
    only_include_pretrained_words: true,
  },
  model: {
    type: 'srl_graph',  // Encodes a sentence once, and scores all predicate-argument pairs.
    text_field_embedder: {
      token_embedders: {
        tokens: { type: 'embedding', vocab_namespace: 'tokens', embedding_dim: 100 },
        lemmas: { type: 'embedding', vocab_namespace: 'lemmas', embedding_dim: 100 },
        tags: { type: 'embedding', vocab_namespace: 'parts_of_speech', embedding_dim: 100 },
        characters: { type: 'srl_characters', num_filters: 50, hidden_size: 50 },
        glove: { type: 'embedding', vocab_namespace: 'glove', embedding_dim: 100, pretrained_file: glove, trainable: false },
        elmo: { type: 'srl_elmo', options_file: elmo + '_options.json', weight_file: elmo + '_weights.hdf5', trainable: false },
      },
    },
    indicator_dim: 16,
    encoder: { type: 'srl_bilstm', hidden_size: 400, num_layers: 3, dropout: 0.2, recurrent_dropout: 0.2 },
    syntax_encoder: { type: 'syntactic_gcn', num_layers: 1, dropout: 0.2 },
    hidden_dim: 300,  // The biaffine role scorer.
    unary_dim: 150,  // The predicate scorer and the argument scorer.
    distance_dim: 0,
    predicate_beam: null,  // In dependency style, every word is then a candidate.
    widen_beam: 1,
    predicate_weight: 1,  // Multiplies the loss of predicate identification.
    dropout: 0.2,
    predicates: 'given',
    senses: 'predicted',
    constraints: { unique_core: false, continuations: false, references: false, sense_roles: false },
    initializer: { regexes: [['token_embedder_(tokens|lemmas|tags)\\.weight', { type: 'normal', std: 0.5 }]] },
  },
  data_loader: { type: 'srl', batch_sampler: { type: 'srl_cost', batch_size: 64, max_cost: 30000 } },
  trainer: {
    num_epochs: 50,
    optimizer: { type: 'fused_adamw', lr: 2e-3 },
    grad_norm: 5,
    validation_metric: '+f1-measure-overall',
    checkpointer: { keep_most_recent_by_count: 1, save_every_num_batches: 200 },
    callbacks: [{
      type: 'srl_test_sets',  // Evaluates the best epoch after training.
      paths: { in_domain: data + 'evaluation-English.txt', brown: data + 'evaluation-English-ood.txt' },
    }],
    run_confidence_checks: false,
  },
}
