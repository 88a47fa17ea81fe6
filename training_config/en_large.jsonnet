// The bundled model `en-large`, which is also the teacher of `en` and `en-small`. docs/model_card.md has the commands.
(import 'lib/srl.libsonnet').transformer(
  corpus=[{ name: 'ewt_span', vary: 0.1 }, { name: 'propbank_examples', weight: 0.2, phrasal_weight: 1.5, vary: 0.05 }, 'other_languages'],
  words='FacebookAI/roberta-large',
  adapter_rank=16,
  also=['tags', 'lemmas', 'dependencies'],
) + {
  model+: {
    // The top layers serve the encoder's own pretraining task, and the lowest need no change.
    pretrained+: { num_layers: 20, frozen_layers: 10, int8_training: true, cache: 'data/features' },
    letter_case: {},
    projection_dim: 320,
    encoder+: { hidden_size: 256 },
    hidden_dim: 128,
    unary_dim: 128,
    max_width: 50,
    role_cue_dim: 64,
  },
  data_loader+: { batch_sampler+: { batch_size: 40, max_cost: 1700 } },
  trainer+: {
    num_epochs: 4,
    validation_metric: '+f1-measure-overall',
    callbacks: [{ type: 'should_validate_callback', validation_interval: 3 }],
    optimizer+: { lr: 3e-3, parameter_groups: [[['pretrained\\.encoder\\.'], { lr: 6e-4 }]] },
    moving_average+: { decay: 0.995 },
    checkpointer+: { save_every_num_batches: 50 },
  },
}
