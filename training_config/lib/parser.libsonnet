// A complete config that trains a tagger or a parser from words alone. docs/parsing.md describes it.
local choose = import 'choose.libsonnet';

function(layer, train, dev, words='sentence-transformers/all-MiniLM-L6-v2', held_out=null)
  local hidden_size = 256;
  local reader = { type: 'srl_treebank', layer: layer, token_indexers: {} };
  local task = choose('layer', layer, {
    tags: { metric: '+accuracy', num_epochs: 2, model: { type: 'srl_tagger' } },
    dependencies: {
      metric: '+LAS',
      num_epochs: 8,
      model: {
        type: 'srl_biaffine_parser',
        arc_representation_dim: 192,
        tag_representation_dim: 64,
        dropout: 0.15,
      },
    },
    constituents: {
      metric: '+bracket-f1',
      num_epochs: 4,
      model: {
        type: 'srl_constituency_parser',
        span_extractor: { type: 'bidirectional_endpoint' },
        feedforward: { num_layers: 1, hidden_dims: 192, activations: 'relu' },
      },
    },
  });
  {
    train_data_path: train,
    validation_data_path: dev,
    dataset_reader: reader { held_out: held_out },
    validation_dataset_reader: reader,
    datasets_for_vocab_creation: ['train'],
    model: task.model {
      pretrained: { model_name: words, trainable: true, freeze_pieces: true, mix_layers: true },
      projection_dim: hidden_size,
      training_precision: 'auto',
      encoder: { type: 'srl_bilstm', hidden_size: hidden_size },
    },
    data_loader: {
      batch_sampler: { type: 'max_tokens_sampler', max_tokens: 500, sorting_keys: ['sentences'] },
    },
    trainer: {
      num_epochs: task.num_epochs,
      validation_metric: task.metric,
      grad_norm: 5,
      optimizer: {
        type: 'fused_adamw',
        lr: 3e-3,
        parameter_groups: [[['pretrained\\.encoder\\.'], { lr: 2e-4 }]],
      },
      learning_rate_scheduler: { type: 'slanted_triangular', cut_frac: 0.05 },
      checkpointer: { keep_most_recent_by_count: 1 },
      run_confidence_checks: false,
    },
  }
