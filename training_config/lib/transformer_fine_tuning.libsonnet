// `transformer(start_from=...)`: the source model's encoder and heads, trained further. With `teacher`,
// the source model is a student, and its distillation continues. transformer.libsonnet describes the fields.
function(arguments) {
  local has_teacher = arguments.teacher != null,

  hparams: arguments.hparams + arguments.hparams[if has_teacher then 'student' else 'fine_tuning'],
  // A placeholder: the encoder's config comes from the source model.
  words: 'source_model',
  // So does the rest of each head's config.
  srl_head(config, style):: style,
  additional_srl_head: {},
  model(config):: {
    start_from: arguments.start_from,
    [if has_teacher then 'imitation']: { cache: $.hparams.feature_cache, teacher: arguments.teacher },
  },
  // Only the training loader repeats a small corpus.
  overrides(config):: {
    data_loader+: { batch_sampler+: { least_batches: $.hparams.min_batches } },
    validation_data_loader: config.data_loader,
  },
  // The source model may or may not have LoRA adapters.
  parameter_groups: [
    [['pretrained\\.encoder\\..*\\.lora_'], { lr: $.hparams.lora_learning_rate }],
    [['pretrained\\.encoder\\.(?!.*\\.lora_)'], { lr: $.hparams.encoder_learning_rate }],
  ],
}
