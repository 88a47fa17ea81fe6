// The parts of a config that are independent of the model: data paths, reader, data loader and trainer.
// `corpus_info` comes from corpora.libsonnet, and `hparams` from sizes.libsonnet.
local choose = import 'choose.libsonnet';

function(corpus_info, hparams, path, companion, parsers, trees, pruner_trees, frames, test)
  local directory = if path == null then corpus_info.folder else path;
  local get_data_path(name) = if directory == null then name else directory + '/' + name;
  local is_framenet = corpus_info.style == 'framenet';
  local tree_type = if trees != null then trees else pruner_trees;
  local tree_layer = if tree_type == 'dependency' then 'dependencies' else 'constituents';

  // A parser is a config, `nltk`, a bundled model's name, an archive, or a serialization directory.
  local is_archive(name) = std.member(['en', 'en-small', 'en-large', 'en-framenet'], name) || std.endsWith(name, '.tar.gz');
  local get_parser_config(name) =
    if !std.isString(name) then name
    else if name == 'nltk' then { type: 'nltk' }
    else { type: 'allennlp', archive: if is_archive(name) then name else name + '/model.tar.gz' };

  assert corpus_info.dev != null : 'the first corpus needs a `dev` set, by which the best epoch is chosen';
  assert companion == null || tree_type != null : 'companion gives trees, but nothing here reads them';
  assert is_framenet || frames == null : 'frames is for FrameNet; PropBank senses are always predicted';
  {
    train_data_path: get_data_path(corpus_info.train),
    validation_data_path: get_data_path(corpus_info.dev),
    dataset_reader: {
      type: 'srl_auto',
      style: if !is_framenet then corpus_info.style,
      language: corpus_info.language,
      trees: trees,
      pruner_trees: pruner_trees,
      [if companion != null then tree_layer]: companion,
      [if parsers != [] then 'parsers']: std.map(get_parser_config, parsers),
      [if parsers != [] || (companion != null && std.objectHas(corpus_info, 'has_parsed_companions')) then 'syntax']:
        'predicted',
      [if std.objectHas(corpus_info, 'source') then 'source']: corpus_info.source,
    } + corpus_info.reader,
    datasets_for_vocab_creation: ['train'],
    vocabulary: { type: 'srl' },
    model: {
      predicates: 'given',
      senses: choose('frames', if frames != null then frames else if is_framenet then 'gold' else 'predicted', {
        gold: 'given',
        predicted: 'predicted',
      }),
      constraints: { unique_core: false, continuations: false, references: false, sense_roles: is_framenet },
    },
    data_loader: {
      type: 'srl',
      batch_sampler: { type: 'srl_cost', batch_size: hparams.batch_size, max_cost: hparams.max_cost },
    },
    trainer: {
      num_epochs: hparams.num_epochs,
      validation_metric: hparams.validation_metric,
      grad_norm: hparams.grad_norm,
      optimizer: { type: 'fused_adamw', lr: hparams.learning_rate },
      [if hparams.scheduler != null then 'learning_rate_scheduler']: hparams.scheduler,
      checkpointer: { keep_most_recent_by_count: 1, save_every_num_batches: 200 },
      [if test then 'callbacks']: [{
        type: 'srl_test_sets',
        paths: { [name]: get_data_path(corpus_info.tests[name]) for name in std.objectFields(corpus_info.tests) },
      }],
      run_confidence_checks: false,
    },
  }
