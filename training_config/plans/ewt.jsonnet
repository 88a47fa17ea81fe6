// When does syntax help? The study on open data; it takes about a day on two cores. First run:
// srl-syntax data ewt data/ewt && srl-syntax data framenet data/framenet
local claims = import 'ewt_claims.libsonnet';
local study = import '../lib/study.libsonnet';

local num_folds = 3;
local splits = ['train', 'dev', 'test'];
local corpora = {
  heads: { name: 'ewt_dependency', gold: 'data/ewt/%s.conllu', parsed: 'data/ewt/%s.heads.%s.jsonl' },
  spans: { name: 'ewt_span', gold: 'data/ewt/%s.gold_conll', parsed: 'data/ewt/%s.spans.%s.jsonl' },
  frames: { name: 'framenet17', gold: 'data/framenet/%s', parsed: 'data/framenet/%s.frames.%s.jsonl' },
};

// Every parser is jackknifed. The weak one is the same dependency parser after one epoch.
local parsers = {
  tagger: { config: 'tagger', corpora: ['heads', 'spans', 'frames'] },
  dependencies: { config: 'dependency_parser', corpora: ['heads', 'spans'] },
  constituents: { config: 'constituency_parser', corpora: ['spans', 'frames'] },
  weak: { config: 'dependency_parser', corpora: ['heads'], overrides: { 'trainer.num_epochs': 1 } },
};
// A parser is trained only if this file is missing.
local recording_path(parser) = 'studies/survey/parses/%s.jsonl.xz' % parser;
local jackknife_step_names(parser) = ['%s%d' % [parser, fold] for fold in std.range(0, num_folds - 1)];
// The parsers that annotate each version of a corpus. Tags and lemmas are predicted in all of them.
local parsers_by_version = {
  heads: { predicted: ['dependencies'], weak: ['weak'], gold: [] },
  spans: { predicted: ['dependencies', 'constituents'], gold: [] },
  frames: { predicted: ['constituents'] },
};
local parse_step(corpus, version, split) =
  local parser_names = ['tagger'] + parsers_by_version[corpus][version];
  {
    name: '%s-%s-%s' % [corpus, version, split],
    needs: parser_names,
    parse: [corpora[corpus].gold % split, corpora[corpus].parsed % [split, version], '--parser', 'lemmatizer']
           + std.flatMap(function(parser) ['--parser', 'recording:' + recording_path(parser)], parser_names),
  };

local run(corpus, name, arguments, version='predicted', overrides={}, call='experiment') =
  local corpus_info = corpora[corpus], parsed_path(split) = corpus_info.parsed % [split, version];
  study.run(corpus + '-' + name, { corpus: corpus_info.name } + arguments, call) + {
    needs: ['%s-%s-%s' % [corpus, version, split] for split in splits],
    overrides: { train_data_path: parsed_path('train'), validation_data_path: parsed_path('dev') } + overrides,
    splits: { [split]: parsed_path(split) for split in ['dev', 'test'] },
    treebanks: { [split]: corpus_info.gold % split for split in ['dev', 'test'] },
  };
local gcn = { encoder: 'gcn' };
local highway_run(corpus, name, encoder, words='scratch', version='predicted') =
  run(corpus, 'highway-' + name, { encoder: encoder, words: words }, version, call='span_gcn');
local frozen_encoders = { minilm: 'sentence-transformers/all-MiniLM-L6-v2', roberta: 'FacebookAI/roberta-base' };

claims {
  steps: [
    {
      name: jackknife_step_names(parser)[fold],
      config: "import 'ewt_%s.jsonnet'" % parsers[parser].config,
      overrides: std.get(parsers[parser], 'overrides', {}) + { 'dataset_reader.held_out': [fold, num_folds] },
    }
    for parser in std.objectFields(parsers)
    for fold in std.range(0, num_folds - 1)
  ] + [
    {
      name: parser,
      needs: jackknife_step_names(parser),
      record: {
        parser: { type: 'jackknife', archives: ['{dir}/%s/model' % name for name in jackknife_step_names(parser)] },
        corpora: [corpora[corpus].gold % split for corpus in parsers[parser].corpora for split in splits],
        to: recording_path(parser),
      },
    }
    for parser in std.objectFields(parsers)
  ] + [
    parse_step(corpus, version, split)
    for corpus in std.objectFields(parsers_by_version)
    for version in std.objectFields(parsers_by_version[corpus])
    for split in splits
  ],
  runs: [
    run(corpus, model + (if encoder == 'gcn' then '-gcn' else ''), { model: model, encoder: encoder })
    + (if corpus == 'heads' && model == 'sequence' then { seeds: [1, 2, 3] } else {})
    for corpus in ['heads', 'spans']
    for model in ['sequence', 'tree', 'graph']
    for encoder in ['none', 'gcn']
  ] + [
    run(corpus, 'sequence-' + encoder, { encoder: encoder })
    for corpus in ['heads', 'spans']
    for encoder in ['sa_lstm', 'tree_lstm'] + (if corpus == 'spans' then ['span_gcn'] else [])
  ] + [
    run('heads', 'sequence-k_order', { pruning: 'k_order' }),
    run('heads', 'sequence-syn_rule', { pruning: 'syn_rule' }),
    run('spans', 'graph-constituent', { model: 'graph', pruning: 'constituent' }),
    run('heads', 'sequence-gcn-weak', gcn, 'weak'),
    run('heads', 'sequence-gcn-gold', gcn, 'gold'),
    run('spans', 'sequence-gcn-gold', gcn, 'gold'),
    run('heads', 'sequence-gcn-no_tags', gcn { tags: false }),
    run('heads', 'sequence-gcn-no_lemmas', gcn { lemmas: false }),
  ] + [
    run('heads', 'k%d-faulty%d' % [k, percent], { pruning: 'k_order' }, 'gold', {
      'model.pruner.k': k,
      'dataset_reader.corrupt': percent / 100,
    })
    for k in [1, 10]
    for percent in claims.corruption_percents
  ] + [
    run('heads', 'sequence-%s%s' % [name, if encoder == 'gcn' then '-gcn' else ''], { encoder: encoder, words: frozen_encoders[name] })
    for name in std.objectFields(frozen_encoders)
    for encoder in ['none', 'gcn']
  ] + [
    run('heads', 'sequence-roberta-gcn-' + version, gcn { words: frozen_encoders.roberta }, version)
    for version in ['weak', 'gold']
  ] + [highway_run('spans', encoder, encoder) for encoder in ['bilstm', 'gcn', 'span_gcn']] + [
    encoder_run
    for encoder in ['bilstm', 'span_gcn']
    for encoder_run in [highway_run('spans', 'roberta-' + encoder, encoder, frozen_encoders.roberta), highway_run('frames', encoder, encoder)]
  ],
}
