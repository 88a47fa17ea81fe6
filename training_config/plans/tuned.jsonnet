// Does syntax help an encoder that is fine-tuned? It takes about 14 hours on two cores. First run:
// srl-syntax data ewt data/ewt && srl-syntax data masc data/masc
local folds = std.range(0, 2);
local gold_paths = {
  train: 'data/ewt/train.gold_conll',
  dev: 'data/ewt/dev.gold_conll',
  test: 'data/ewt/test.gold_conll',
  masc_dev: 'data/masc/dev.gold_conll',
  masc_test: 'data/masc/test.gold_conll',
};
local scored_splits = ['dev', 'test', 'masc_dev', 'masc_test'];

// A parser is trained only if its recording is missing.
local parsers = { dependencies: 'dependency_parser', constituents: 'constituency_parser' };
local recording_path(layer) = 'studies/tuned/parses/%s.jsonl.xz' % layer;
local jackknife_step_names(layer) = [layer + fold for fold in folds];
local tree_sources = { [layer]: 'recording:' + recording_path(layer) for layer in std.objectFields(parsers) } + { random: 'random' };
local parsed_path(source, split) = '{dir}/%s.%s.jsonl' % [split, source];

local training_overrides = {
  'trainer.num_epochs': 8,
  'data_loader.batch_sampler.batch_size': 128,
  'data_loader.batch_sampler.max_cost': 5000,
};
local run(name, arguments={}, source=null, seeds=[1, 2, 3]) =
  local data_path(split) = if source == null then gold_paths[split] else parsed_path(source, split);
  {
    name: name,
    'function': 'transformer',
    arguments: { corpus: 'ewt_span', words: 'sentence-transformers/all-MiniLM-L6-v2' } + arguments,
    overrides: { train_data_path: data_path('train'), validation_data_path: data_path('dev') } + training_overrides,
    seeds: seeds,
    splits: { [split]: data_path(split) for split in scored_splits },
    treebanks: { [split]: gold_paths[split] for split in scored_splits },
    needs: if source == null then [] else [source + '-' + split for split in std.objectFields(gold_paths)],
    [if source != null && source in parsers then 'parser']: jackknife_step_names(source)[0],
  };

local residual_syntax = { overrides+: { 'model.add_syntax': true } };

local runs_by_label = {
  'Trees as further heads': 'heads',
  'GCN, predicted dependencies': 'gcn',
  'SpanGCN, predicted constituents': 'span_gcn',
};
local contrast(split, better, worse) = { plus: [better], minus: [worse], split: split };
local domain_claims(text, better, worse) = [
  { text: text + ', in domain', contrasts: [contrast('test', better, worse)] },
  { text: text + ', out of domain', contrasts: [contrast('masc_test', better, worse)] },
];
local column(title, split, score='given') = { title: title, split: split, score: score };
local score_columns = [
  column('EWT dev', 'dev'),
  column('EWT test', 'test'),
  column('MASC dev', 'masc_dev'),
  column('MASC test', 'masc_test'),
  column('EWT test, found', 'test', 'found'),
];
local syntax_runs = ['none', 'heads', 'gcn', 'span_gcn', 'gcn-random', 'span_gcn-gold'];

{
  title: 'Does syntax still help?',
  split: 'test',
  text: importstr 'tuned.md',
  gains: {
    baseline: 'none',
    runs: [[label, runs_by_label[label]] for label in std.reverse(std.objectFields(runs_by_label))]
          + [['GCN, random trees', 'gcn-random'], ['SpanGCN, gold constituents', 'span_gcn-gold']],
    splits: [['EWT test', 'test'], ['MASC test', 'masc_test']],
  },
  steps: [
    {
      name: jackknife_step_names(layer)[fold],
      config: "import 'ewt_%s.jsonnet'" % parsers[layer],
      overrides: {
        'dataset_reader.held_out': [fold, std.length(folds)],
        'data_loader.batch_sampler.max_tokens': 1200,
        'trainer.num_epochs': { dependencies: 9, constituents: 7 }[layer],
      },
    }
    for layer in std.objectFields(parsers)
    for fold in folds
  ] + [
    {
      name: layer,
      needs: jackknife_step_names(layer),
      record: {
        parser: { type: 'jackknife', archives: ['{dir}/%s/model' % name for name in jackknife_step_names(layer)] },
        corpora: std.objectValues(gold_paths),
        to: recording_path(layer),
      },
    }
    for layer in std.objectFields(parsers)
  ] + [
    {
      name: source + '-' + split,
      needs: if source in parsers then [source] else [],
      parse: [gold_paths[split], parsed_path(source, split), '--parser', 'lemmatizer', '--parser', tree_sources[source]],
    }
    for source in std.objectFields(tree_sources)
    for split in std.objectFields(gold_paths)
  ],
  runs: [
    run('none'),
    run('heads', { also: ['dependencies', 'constituents'] }),
    run('gcn', { encoder: 'gcn' }, 'dependencies'),
    run('span_gcn', { encoder: 'span_gcn' }, 'constituents'),
    run('gcn-random', { encoder: 'gcn' }, 'random'),
    run('span_gcn-gold', { encoder: 'span_gcn' }, seeds=[1]),
    run('gcn-added', { encoder: 'gcn' }, 'dependencies', [1]) + residual_syntax,
    run('span_gcn-added', { encoder: 'span_gcn' }, 'constituents', [1]) + residual_syntax,
    run('sequence', { model: 'sequence' }, seeds=[1]),
    run('sequence-marked', { model: 'sequence', marked: true }, seeds=[1]),
  ],
  sections: [
    {
      title: 'Syntax',
      text: |||
        Every run tunes all-MiniLM-L6-v2 under the graph model, from words alone, for 8 epochs on the spans of EWT's
        training split. It keeps the epoch that is best on EWT dev. MASC has other genres, and no run trained on it.

        | Run | Seeds | Its use of syntax |
        |---|---|---|
        | `none` | 3 | None |
        | `heads` | 3 | Two further heads learn the gold dependencies and constituents. The roles read no tree |
        | `gcn` | 3 | A GCN reads predicted dependencies |
        | `span_gcn` | 3 | SpanGCN reads predicted constituents |
        | `gcn-random` | 3 | The same GCN reads random trees, as a control for its weights |
        | `span_gcn-gold` | 1 | SpanGCN reads gold constituents, in training and in scoring |

        The parsers tune the same encoder, and are [jackknifed](parsing.md#jackknifing) in three folds. So no tree comes
        from a parser that trained on its sentence. MASC has no gold dependencies to score ours against.
      |||,
      runs: syntax_runs,
      columns: score_columns + [column('Trees, EWT', 'test', 'tree_quality'), column('Trees, MASC', 'masc_test', 'tree_quality')],
      claims: domain_claims('Trees as further heads help', 'heads', 'none')
              + domain_claims('A GCN over predicted dependencies helps', 'gcn', 'none')
              + domain_claims('It beats the same GCN over random trees', 'gcn', 'gcn-random')
              + domain_claims('SpanGCN over predicted constituents helps', 'span_gcn', 'none')
              + domain_claims('Gold constituents beat predicted ones', 'span_gcn-gold', 'span_gcn'),
    },
    {
      title: 'Is it the way that syntax is joined?',
      text: |||
        By our own choice, the runs above pass a GCN's or SpanGCN's input and output through one more layer, which `none`
        lacks. Random trees lose as much as predicted ones, so that layer may be the cause. These runs add the output to
        the input instead, starting from zero (`model.add_syntax`). Each has one seed. They and their claims were planned
        after the results above were known.

        The GCN then shows no clear loss or gain. SpanGCN still scores below `none`.
      |||,
      runs: ['none', 'gcn', 'gcn-added', 'span_gcn', 'span_gcn-added'],
      columns: score_columns,
      claims: domain_claims('An added GCN helps', 'gcn-added', 'none') + domain_claims('An added SpanGCN helps', 'span_gcn-added', 'none'),
    },
    {
      title: 'One pass, or one for each predicate',
      text: |||
        `sequence-marked` marks the predicate in the encoder's input, after Shi and Lin (2019). `sequence` is the same
        model over one pass of the encoder. In both, the layers above the encoder are told which word is the predicate.
        Each has one seed, and takes its noise from the runs above.

        One pass has no clear cost in F1. With a pass for each predicate, labelling takes {sequence-marked / sequence}.
      |||,
      runs: ['sequence', 'sequence-marked', 'none'],
      columns: score_columns,
      claims: domain_claims('Marking the predicate helps', 'sequence-marked', 'sequence'),
    },
    {
      title: 'Time',
      text: |||
        The first five runs trained in bf16, on an EPYC with AVX-512. The others trained in fp32 on a slower one, with
        AVX2, so compare times within each group. `gcn-random` was not timed: it has the layers of `gcn`. Labelling and
        parsing are in fp32 for all, and the minutes of training are rough.
      |||,
      runs: syntax_runs + ['gcn-added', 'span_gcn-added', 'sequence', 'sequence-marked'],
      columns: [
        column('Training, minutes', 'test', 'minutes'),
        column('Labelling', 'test', 'passes'),
        column('Parsing', 'test', 'parser_passes'),
      ],
    },
    {
      title: 'Limits',
      text: |||
        - The study has one small encoder, and one English corpus to train on. A larger encoder may need syntax less, and
          would also make a better parser.
        - Every run has the settings that were chosen for `none`. A model with more layers might do better with its own.
        - Only `gcn` has a control with random trees.
        - The roles were labelled on the gold constituents, so those give away where an argument can begin and end.
          `span_gcn-gold` is a ceiling, and not what a better parser would reach.
        - Each claim holds its error to 5% on its own, not together with the others.
        - MASC marks verbs only, and two documents have 44% of its test arguments.
        - The time of `heads` includes the dependency tree that it returns.
      |||,
      runs: [],
    },
    {
      title: 'Making this page',
      text: |||
        This command writes the page and its plot from the committed counts, and trains nothing:

        ```bash
        srl-syntax study training_config/plans/tuned.jsonnet -s runs/tuned \
            --publish studies/tuned --page docs/results.md --only
        ```

        To train it all again, run `srl-syntax data ewt data/ewt` and `srl-syntax data masc data/masc`, then that command
        with `-s` as its only option. The parsers' trees are recorded in `studies/tuned/parses`. [Studies](study.md) has the method.
      |||,
      runs: [],
    },
  ],
}
