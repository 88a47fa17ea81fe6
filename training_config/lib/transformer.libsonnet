// `transformer(...)`: one fine-tuned encoder, with an SRL head for each style of its corpora and an
// auxiliary head for each layer in `also`. This file has what the three cases, transformer_*.libsonnet, share.
//
// Each case is a function of the arguments. It returns:
//   hparams                     The hyperparameters, from sizes.libsonnet.
//   words                       The `words` argument of `experiment`.
//   srl_head(config, style)     An SRL head's keys, given `experiment`'s model config for its corpus.
//   additional_srl_head         Further keys of an SRL head under `model.heads`.
//   model(config)               The keys of `model` that belong to no head.
//   overrides(config)           Additions to the whole config, given `experiment`'s for the first corpus.
//   parameter_groups            The optimizer's parameter groups.
local choose = import 'choose.libsonnet';
local get_corpus = import 'corpora.libsonnet';
local objects = import 'objects.libsonnet';
local sizes = import 'sizes.libsonnet';

local cases = {
  fine_tuning: import 'transformer_fine_tuning.libsonnet',
  new_model: import 'transformer_new_model.libsonnet',
  student: import 'transformer_student.libsonnet',
};

// Gold spans satisfy all three constraints. Gold dependency-based annotation often repeats a core role.
local constraints_by_style = {
  span: { unique_core: true, continuations: true, references: true },
  dependency: { continuations: true, references: true },
  framenet: { sense_roles: true },
};
// The keys of a corpus that are passed on to the dataset reader.
local corpus_options = ['head', 'weight', 'phrasal_weight', 'layers', 'all_predicates', 'vary', 'soft', 'imitate', 'teacher'];
local training_only_options = ['weight', 'phrasal_weight', 'vary', 'imitate', 'teacher'];

local get_auxiliary_heads(hparams) = {
  local lstm = { type: 'srl_bilstm', hidden_size: hparams.hidden_size },
  tags: {},
  lemmas: {},
  dependencies: {
    encoder: lstm,
    arc_representation_dim: hparams.projection_dim,
    tag_representation_dim: hparams.biaffine_dim,
    dropout: hparams.dropout,
  },
  constituents: {
    encoder: lstm,
    feedforward: { num_layers: 1, hidden_dims: hparams.projection_dim, activations: 'relu' },
  },
};

function(experiment) function(
  corpus,
  words=null,
  model=null,
  adapter_rank=0,
  size='small',
  path=null,
  frames=null,
  test=false,
  also=[],
  encoder='none',
  trees=null,
  companion=null,
  parsers=[],
  start_from=null,
  marked=false,
  teacher=null,
)
  local has_source_model = start_from != null;
  local factorization = if model != null then model else if marked then 'sequence' else 'graph';
  local case_name = if !has_source_model then 'new_model' else if words != null then 'student' else 'fine_tuning';
  local case = cases[case_name]({
    hparams: choose('size', size, sizes).transformer,
    factorization: factorization,
    marked: marked,
    start_from: start_from,
    teacher: teacher,
    pretrained: {
      model_name: words,
      trainable: adapter_rank == 0,
      freeze_pieces: true,
      mix_layers: true,
      adapter_rank: adapter_rank,
    },
  });
  local hparams = case.hparams;

  local corpus_arguments = if std.isArray(corpus) then corpus else [corpus];
  local corpora = std.map(get_corpus, corpus_arguments);
  local corpus_indices = std.range(0, std.length(corpora) - 1);
  local tree_type = if trees != null then trees else if encoder == 'span_gcn' then 'constituent' else 'dependency';
  local tree_layer = if tree_type == 'dependency' then 'dependencies' else 'constituents';
  local predicts_its_trees = parsers == [] && companion == null && std.member(also, tree_layer);

  // The config that `experiment` returns for corpus `i` alone. It requires a dev set, so '' stands for a missing one.
  local get_single_corpus_config(i) = experiment(
    if i == 0 || corpora[i].dev != null then corpus_arguments[i]
    else objects.pick(corpora[i], ['folder', 'train', 'style']) { dev: '' },
    factorization,
    encoder,
    tree_type,
    words=case.words,
    size=size,
    tokens=false,
    characters=false,
    tags=false,
    lemmas=false,
    fine_tune=true,
    path=if i == 0 then path,
    companion=companion,
    parsers=parsers,
    frames=if corpora[i].style == 'framenet' || std.length(corpora) == 1 then frames,
    test=test,
  );
  local first_config = get_single_corpus_config(0);
  local get_corpus_name(i) = if corpora[i].name != null then corpora[i].name else 'corpus%d' % (i + 1);

  // Corpora of one style share a head, which is named after the first of them.
  local get_head_name(i) =
    local first_index = [j for j in corpus_indices if corpora[j].style == corpora[i].style][0];
    if 'head' in corpora[i] then corpora[i].head else if first_index == 0 then 'frames' else get_corpus_name(first_index);
  local supervises_frames(i) = !('layers' in corpora[i]) || std.member(corpora[i].layers, 'frames');
  local find_first_corpus(head_name) = [i for i in corpus_indices if get_head_name(i) == head_name && supervises_frames(i)][0];
  local get_srl_head(i) =
    local config = get_single_corpus_config(i).model;
    case.srl_head(config, { senses: config.senses, constraints: constraints_by_style[corpora[i].style] });
  local heads = {
    [head_name]: get_srl_head(find_first_corpus(head_name)) + case.additional_srl_head
    for head_name in std.set([get_head_name(i) for i in corpus_indices if supervises_frames(i)])
    if head_name != 'frames'
  } + {
    [layer]: choose('also', layer, get_auxiliary_heads(hparams)) { type: layer, weight: hparams.loss_weights[layer] }
    for layer in also
  };

  // The value of `path_key`, which is `train_data_path` or `validation_data_path`, as a list of corpus objects.
  local list_corpora(path_key, omitted_options) = [
    local config = get_single_corpus_config(i);
    objects.omit(objects.pick(corpora[i], corpus_options), omitted_options)
    + objects.pick(config.dataset_reader, ['style', 'syntax', 'source'])
    + { path: config[path_key], name: get_corpus_name(i), [if supervises_frames(i) then 'head']: get_head_name(i) }
    for i in corpus_indices
    if path_key == 'train_data_path' || corpora[i].dev != null
  ];
  local needs_corpus_list = std.length(corpora) > 1 || objects.pick(corpora[0], corpus_options) != {};

  assert corpus_arguments != [] : 'corpus is an empty list';
  assert std.isArray(also) : "also is a list, such as ['tags', 'dependencies']; got %s" % [also];
  assert has_source_model || words != null : 'transformer needs words, the name of an encoder, or start_from';
  assert !has_source_model || (model == null && encoder == 'none') :
         "the source model's heads are retained: with start_from, leave out model and encoder";
  assert adapter_rank == 0 || words != null :
         "the source model's encoder is retained: with start_from, leave out adapter_rank";
  assert teacher == null || (has_source_model && words == null) :
         'with teacher, start_from names its student: leave out words';
  assert !marked || (factorization != 'graph' && !has_source_model) : "marked needs a new model='sequence' or 'tree'";
  assert get_head_name(0) == 'frames' && supervises_frames(0) : 'the first corpus must train the head `frames`';
  first_config {
    [if needs_corpus_list then 'train_data_path']: list_corpora('train_data_path', []),
    [if needs_corpus_list then 'validation_data_path']: list_corpora('validation_data_path', training_only_options),
    dataset_reader+: { [if predicts_its_trees then 'trees']: null },
    model: get_srl_head(0) + { [if heads != {} then 'heads']: heads } + case.model(first_config.model),
    data_loader+: { batch_sampler+: { batch_size: hparams.batch_size, max_cost: hparams.max_cost } },
    trainer+: {
      num_epochs: hparams.num_epochs,
      // Validation and the archive use the moving average, which converges epochs earlier than the raw weights.
      moving_average: { type: 'exponential', decay: hparams.average_decay },
      optimizer+: { lr: hparams.learning_rate, parameter_groups: case.parameter_groups },
    },
  } + case.overrides(first_config)
