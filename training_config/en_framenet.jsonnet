// The bundled model `en-framenet`, fine-tuned from `en-large`. docs/model_card.md has the commands.
(import 'lib/srl.libsonnet').transformer(
  corpus=[
    // FrameNet's own tags use a different tag set than the source model.
    { name: 'framenet17', folder: 'data/framenet', train: 'train.jsonl', dev: 'dev', style: 'framenet', layers: ['frames'], vary: 0.05, teacher: '' },
    // Keeps the syntax heads trained as the encoder changes.
    { name: 'ewt_span', dev: null, weight: 0.06, layers: ['tags', 'lemmas', 'dependencies'], teacher: '' },
  ],
  start_from='en-large',
) + {
  dataset_reader+: { source: 'it is made from `srl-syntax data framenet`, as docs/model_card.md shows' },
  // general_roles equals the source model's role count, so that its weights initialize them.
  model+: { general_roles: 61, predicate_beam: 0.6, argument_beam: 1.0, dropout: 0.2, marked_share: 0.7 },
  data_loader+: { batch_sampler+: { batch_size: 24, max_cost: 2600 } },
  trainer+: {
    num_epochs: 6,
    validation_metric: '+f1-measure-overall',
    optimizer+: { parameter_groups: [[['pretrained\\.encoder\\.'], { lr: 6e-4 }], [['senses\\.', 'elements\\.vectors'], { lr: 6e-3 }]] },
    checkpointer+: { save_every_num_batches: 100 },
  },
}
