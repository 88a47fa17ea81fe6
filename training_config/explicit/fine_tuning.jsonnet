// Fine-tunes the bundled model `en-small`. Replace the two data paths with your own files.
// The architecture comes from `start_from`; `srl-syntax config` prints the merged result.
{
  dataset_reader: {
    type: 'srl_auto',  // Detects the file format.
    style: 'span',
    language: 'en',
    trees: null,
    pruner_trees: null,
  },
  train_data_path: 'fixtures/train.gold_conll',
  validation_data_path: 'fixtures/dev.gold_conll',
  datasets_for_vocab_creation: ['train'],
  vocabulary: { type: 'srl', min_count: {} },
  model: {
    start_from: 'en-small',  // A bundled model's name, or a model.tar.gz.
    // These override the source model's keys.
    senses: 'predicted',
    constraints: { unique_core: true, continuations: true, references: true },
  },
  data_loader: {
    type: 'srl',
    // A small corpus is repeated until an epoch has least_batches batches.
    batch_sampler: { type: 'srl_cost', batch_size: 16, max_cost: 2500, least_batches: 40 },
  },
  // Without least_batches, so that each validation sentence is scored once.
  validation_data_loader: { type: 'srl', batch_sampler: { type: 'srl_cost', batch_size: 32, max_cost: 6000 } },
  trainer: {
    num_epochs: 9,
    optimizer: {
      type: 'fused_adamw',
      lr: 3e-3,
      parameter_groups: [
        [['pretrained\\.encoder\\..*\\.lora_'], { lr: 3e-4 }],  // LoRA adapters, if the model has any.
        [['pretrained\\.encoder\\.(?!.*\\.lora_)'], { lr: 1e-4 }],  // The encoder's other weights.
      ],
    },
    learning_rate_scheduler: { type: 'slanted_triangular', cut_frac: 0.05 },
    moving_average: { type: 'exponential', decay: 0.99 },  // Validation and the archive use the average.
    grad_norm: 5,
    validation_metric: '+f1-measure-combined',
    checkpointer: { keep_most_recent_by_count: 1, save_every_num_batches: 200 },
    run_confidence_checks: false,
  },
}
