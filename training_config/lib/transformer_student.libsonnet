// `transformer(start_from=..., words=...)`: the source model's heads over a new encoder, which is
// trained by feature distillation. transformer.libsonnet describes the fields.
local fine_tuning = import 'transformer_fine_tuning.libsonnet';
local new_model = import 'transformer_new_model.libsonnet';

function(arguments) fine_tuning(arguments) {
  local hparams = self.hparams,

  hparams: arguments.hparams + arguments.hparams.student,
  model(config):: {
    start_from: arguments.start_from,
    pretrained: arguments.pretrained,
    imitation: { cache: hparams.feature_cache },
  },
  // The backbone is new, so all of it has the learning rates of a new model.
  parameter_groups: new_model(arguments).parameter_groups + [
    [['^backbone\\.(?!pretrained\\.encoder\\.)'], { lr: arguments.hparams.learning_rate }],
  ],
}
