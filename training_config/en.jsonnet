// The bundled model `en`, a student of `en-large`. docs/model_card.md has the commands.
(import 'lib/srl.libsonnet').transformer(
  corpus=[
    { name: 'ewt_span', weight: 1.5, vary: 0.06 },
    { name: 'doubtful', train: 'data/doubtful', soft: true },
    { name: 'propbank_examples', weight: 0.15, phrasal_weight: 2, imitate: false, vary: 0.05 },
    { name: 'other_languages', imitate: false },
  ],
  start_from='en-large',
  words='FacebookAI/roberta-base',
  adapter_rank=32,
  also=['constituents'],
) + {
  model+: { pretrained+: { num_layers: 10, frozen_layers: 2, dropout: 0 }, role_bonus: 0.7 },
  data_loader+: { batch_sampler+: { batch_size: 40, max_cost: 3600 } },
  trainer+: {
    num_epochs: 2,
    validation_metric: '+f1-measure-overall',
    moving_average+: { decay: 0.995 },
    checkpointer+: { save_every_num_batches: 500 },
  },
}
