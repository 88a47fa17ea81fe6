// `transformer(words=...)`: a pretrained encoder under new heads. transformer.libsonnet describes the fields.
local objects = import 'objects.libsonnet';

// The keys of `experiment`'s model config that do not belong to its SRL head.
local model_keys = ['type', 'predicates', 'pretrained'];

function(arguments) {
  local hparams = arguments.hparams,
  local is_tagging_model = arguments.factorization != 'graph',
  local uses_lora = arguments.pretrained.adapter_rank > 0,

  hparams: hparams,
  words: arguments.pretrained.model_name,
  srl_head(config, style):: objects.omit(config, model_keys) + {
    constraints+: style.constraints,
    encoder+: { num_layers: 1, hidden_size: hparams.hidden_size, recurrent_dropout: 0 },
    [if is_tagging_model then 'predicate_context']: true,
    [if is_tagging_model then 'scorer']: { type: 'biaffine', hidden_dim: hparams.biaffine_dim, dropout: hparams.dropout },
    [if arguments.marked then 'mark_predicate']: true,
    dropout: hparams.dropout,
  },
  additional_srl_head: { type: arguments.factorization },
  model(config):: objects.pick(config, model_keys) {
    pretrained: arguments.pretrained,
    projection_dim: hparams.projection_dim,
    training_precision: 'auto',
  },
  overrides(config):: { dataset_reader+: { token_indexers: {} } },
  parameter_groups: [
    [['pretrained\\.encoder\\.'], { lr: if uses_lora then hparams.lora_learning_rate else hparams.encoder_learning_rate }],
  ],
}
