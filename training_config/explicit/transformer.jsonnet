// A fine-tuned MiniLM with three heads, for span-based SRL, POS tagging and dependency parsing on the
// English Web Treebank. It reads words alone. First run: srl-syntax data ewt data/ewt
{
  dataset_reader: {
    type: 'srl_auto',
    style: 'span',
    language: 'en',
    trees: null,
    pruner_trees: null,
    token_indexers: {},  // model.pretrained splits the words into subwords itself.
    source: 'get it with `srl-syntax data ewt data/ewt`',  // Shown if a data file is missing.
  },
  train_data_path: 'data/ewt/train.gold_conll',
  validation_data_path: 'data/ewt/dev.gold_conll',
  datasets_for_vocab_creation: ['train'],
  vocabulary: { type: 'srl', min_count: {} },
  model: {
    type: 'srl_graph',  // Encodes a sentence once, and scores predicate-span pairs.
    // The backbone, which all heads share.
    pretrained: {
      model_name: 'sentence-transformers/all-MiniLM-L6-v2',
      trainable: true,
      adapter_rank: 0,  // For LoRA, set a positive rank and trainable: false.
      freeze_pieces: true,  // Freezes the subword embeddings.
      mix_layers: true,  // A learned scalar mix of the layers.
    },
    projection_dim: 192,
    training_precision: 'auto',  // bf16 where the hardware makes it faster.
    // The SRL head.
    indicator_dim: 16,
    encoder: { type: 'srl_bilstm', hidden_size: 160, num_layers: 1, dropout: 0.3, recurrent_dropout: 0 },
    hidden_dim: 96,  // The biaffine role scorer.
    unary_dim: 64,  // The predicate scorer and the argument scorer.
    distance_dim: 16,
    predicate_beam: 0.4,  // Candidate predicates per word.
    widen_beam: 1.5,  // Multiplies the argument beam at inference.
    dropout: 0.15,
    predicates: 'given',
    senses: 'predicted',
    constraints: { unique_core: true, continuations: true, references: true, sense_roles: false },
    // The auxiliary heads. Each weight multiplies that head's loss.
    heads: {
      tags: { type: 'tags', weight: 1 },
      dependencies: {
        type: 'dependencies',
        weight: 2,
        encoder: { type: 'srl_bilstm', hidden_size: 160 },
        arc_representation_dim: 192,
        tag_representation_dim: 64,
        dropout: 0.15,
      },
    },
  },
  data_loader: { type: 'srl', batch_sampler: { type: 'srl_cost', batch_size: 64, max_cost: 2500 } },
  trainer: {
    num_epochs: 9,
    optimizer: { type: 'fused_adamw', lr: 6e-3, parameter_groups: [[['pretrained\\.encoder\\.'], { lr: 3e-4 }]] },
    learning_rate_scheduler: { type: 'slanted_triangular', cut_frac: 0.05 },
    moving_average: { type: 'exponential', decay: 0.99 },  // Validation and the archive use the average.
    grad_norm: 5,
    validation_metric: '+f1-measure-combined',
    checkpointer: { keep_most_recent_by_count: 1, save_every_num_batches: 200 },
    run_confidence_checks: false,
  },
}
