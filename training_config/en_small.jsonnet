// The bundled model `en-small`: it continues the training of `en_student` on more text. docs/model_card.md has the commands.
(import 'lib/srl.libsonnet').transformer(
  corpus=[
    { name: 'ewt_span', weight: 1, imitate: false, vary: 0.06 },
    { name: 'prose', train: 'data/labelled', soft: true, imitate: false, vary: 0.02 },
    { name: 'doubtful', train: 'data/doubtful', soft: true },
    { name: 'propbank_examples', weight: 0.12, phrasal_weight: 2, imitate: false, vary: 0.05 },
    { name: 'other_languages', imitate: false },
  ],
  start_from='runs/student.tar.gz',
  teacher='en-large',
) + {
  model+: { imitation+: { weight: 6 }, role_bonus: 0.7 },
  data_loader+: { batch_sampler+: { batch_size: 48, max_cost: 4400 } },
  trainer+: {
    num_epochs: 1,
    validation_metric: '+f1-measure-overall',
    optimizer+: { lr: 7e-4, parameter_groups: [[['pretrained\\.encoder\\.'], { lr: 1.7e-4 }]] },
    moving_average+: { decay: 0.997 },
    checkpointer+: { save_every_num_batches: 500 },
  },
}
