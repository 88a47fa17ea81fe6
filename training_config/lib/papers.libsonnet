// Each table and figure of results in the two papers, as a plan. plans/papers.jsonnet has its settings.
local get_corpus = import 'corpora.libsonnet';
local published = import 'published.libsonnet';
local study = import 'study.libsonnet';

local models = ['sequence', 'tree', 'graph'];
local encoders = ['gcn', 'sa_lstm', 'tree_lstm'];
local english = 'conll2009_english';
local column(title, split, score='official') = { title: title, split: split, score: score };

function(settings)
  local get_common_arguments(corpus) = local files = settings.files(get_corpus(corpus).language); {
    corpus: corpus,
    size: settings.size,
    [if corpus in settings.folders then 'path']: settings.folders[corpus],
    [if files != {} then 'files']: files,
  };
  local is_span(corpus) = get_corpus(corpus).style == 'span';
  local gold_tree_overrides(corpus) = if is_span(corpus) then { 'dataset_reader.syntax': 'gold' } else {
    'dataset_reader.syntax': 'gold',
    'dataset_reader.tags': 'predicted',
    'dataset_reader.lemmas': 'predicted',
  };

  // A run of Li et al. `trees` is a key of `settings.trees`, `task` for the corpus's predicted ones, or `gold`.
  local li_run(corpus, model, syntax, language_model='elmo', trees=null, suffix='', arguments={}, overrides={}) =
    local default_trees = if is_span(corpus) then 'choe_charniak' else if std.member(encoders, syntax) then 'biaffine' else 'task';
    local tree_source = if syntax == 'none' then null else if trees == null then default_trees else trees;
    local static_embeddings = if get_corpus(corpus).language == 'en' then 'glove' else 'fasttext';
    study.run(
      std.join('-', [corpus, model, syntax, if language_model != 'elmo' then language_model, if trees != default_trees then trees]) + suffix,
      get_common_arguments(corpus) + arguments + {
        model: model,
        [if std.member(encoders + ['none'], syntax) then 'encoder' else 'pruning']: syntax,
        words: [static_embeddings] + if language_model == 'baseline' then [] else [std.get(settings.encoders, language_model, language_model)],
        [if is_span(corpus) then 'parsers']: [settings.tagger],
        [if tree_source != null && tree_source != 'task' && (tree_source != 'gold' || is_span(corpus)) then 'companion']: settings.trees[tree_source],
      },
    ) + {
      overrides: overrides + if tree_source == 'gold' then gold_tree_overrides(corpus) else {},
      [if corpus == english && syntax == 'none' && language_model == 'elmo' then 'seeds']: [1, 2, 3],
      [if corpus == 'conll2005' then 'gold_trees']: {
        dependencies: settings.trees.gold_dependencies,
        constituents: settings.trees.gold,
      },
    };

  // A run of Marcheggiani and Titov.
  local span_gcn_run(corpus, encoder, words='glove', trees='kitaev_klein') = study.run(
    std.join('-', [corpus, 'highway', encoder, if words != 'glove' then words, if trees == 'gold' then trees]),
    get_common_arguments(corpus) + {
      encoder: encoder,
      words: std.get(settings.encoders, words, words),
      [if encoder != 'bilstm' then 'companion']: settings.trees[if encoder == 'gcn' then 'dependencies' else trees],
    },
    'span_gcn',
  ) + { overrides: if trees == 'gold' then gold_tree_overrides(corpus) else {} };

  // Each row is a run, and its published score for each column.
  local table(title, columns, rows, extra_fields={}) = { title: title, columns: columns, rows: rows } + extra_fields;
  local grid_rows(corpus, get_syntax_methods, scores, column_indices) = [
    [li_run(corpus, model, syntax), [if syntax in scores[model] then scores[model][syntax][i] for i in column_indices]]
    for model in models
    for syntax in get_syntax_methods(model)
  ];
  local get_dependency_methods(_) = ['none', 'k_order', 'syn_rule'] + encoders;
  local get_span_methods(model) = ['none'] + (if model == 'graph' then ['constituent'] else []) + encoders;
  local wsj_brown_columns(corpus, score='official', title_suffix='') =
    [column('WSJ' + title_suffix, if corpus == english then 'test' else 'wsj', score), column('Brown' + title_suffix, 'brown', score)];
  local test_columns(corpus, score='official') = if corpus == 'conll2012' then [column('Test', 'test', score)] else wsj_brown_columns(corpus, score);
  local span_column_indices = { conll2005: [0, 1], conll2012: [2] };
  local languages = ['catalan', 'czech', 'german', 'english', 'spanish', 'japanese', 'chinese'];
  local tree_quality_columns(split, name) = [column(name, split, 'tree_quality'), column('F1', split), column('F1 / ' + name, split, 'ratio')];
  local corrupted_run(k, percent) = li_run(english, 'sequence', 'k_order', trees='gold', suffix='-k%d-faulty%d' % [k, percent], overrides={
    'model.pruner.k': k,
    'dataset_reader.corrupt': percent / 100,
  });
  local corruption_percents = [0, 5, 10, 15];
  local conversion_columns(split, combined_split, native, other_title) = [
    column('WSJ, ' + native[0], split, native[1]),
    column('WSJ, ' + other_title, split, 'converted'),
    column('WSJ and Brown, ' + native[0], combined_split, native[1]),
    column('WSJ and Brown, ' + other_title, combined_split, 'converted'),
  ];
  local add_train_split(run) = run { splits+: { train: study.path(run.arguments, 'train') }, curves: ['train'] };
  local dev_and_test_columns = [column('Dev', 'dev')] + wsj_brown_columns('conll2005');

  local tables = [
    table(
      'Li et al., Table 2: CoNLL-2009 English',
      wsj_brown_columns(english) + wsj_brown_columns(english, 'found_official', ', found'),
      grid_rows(english, get_dependency_methods, published.table2, [0, 1, 2, 3]),
    ),
  ] + [
    table(
      'Li et al., Table 3: ' + std.asciiUpper(languages[i][0]) + languages[i][1:],
      [column('Test', 'test')],
      grid_rows('conll2009_' + languages[i], get_dependency_methods, published.table3, [i]),
    )
    for i in std.range(0, 6)
  ] + [
    table(
      'Li et al., Table %d: CoNLL-%s%s' % [table_number, corpus[5:], if table_number == 5 then ', predicates found' else ''],
      test_columns(corpus, if table_number == 4 then 'official' else 'found_official'),
      grid_rows(corpus, get_span_methods, published['table%d' % table_number], span_column_indices[corpus]),
    )
    for table_number in [4, 5]
    for corpus in std.objectFields(span_column_indices)
  ] + [
    table(
      'Li et al., Table 6: a model of head words, converted',
      conversion_columns('test', 'test+brown', ['as head words', 'predicate/verbal'], 'as spans'),
      [[li_run(english, 'graph', 'none'), [90.41, 87.23, 88.91, 85.62]]],
    ),
    table(
      'Li et al., Table 6: a model of spans, converted',
      conversion_columns('wsj', 'wsj+brown', ['as spans', 'given'], 'as head words'),
      [[li_run('conll2005', 'graph', 'none'), [87.70, 89.20, 86.03, 88.23]]],
    ),
  ] + [
    local column_indices = ({ [english]: [0, 1], conll2005: [2, 3], conll2012: [4] })[corpus];
    table('Li et al., Table 7: pretrained models on CoNLL-' + corpus[5:9], test_columns(corpus), [
      [li_run(corpus, 'graph', syntax, language_model), [published.table7[language_model][syntax][i] for i in column_indices]]
      for language_model in ['baseline', 'elmo', 'bert', 'roberta', 'xlnet', 'albert']
      for syntax in ['none', 'gcn']
    ])
    for corpus in [english, 'conll2005', 'conll2012']
  ] + [
    table('Li et al., Table 8: the quality of dependency trees', tree_quality_columns('test', 'LAS'), [
      [li_run(english, 'sequence', 'k_order'), [86.0, 89.5, 104.07]],
      [corrupted_run(10, 10), [90.0, 89.9, 99.89]],
      [corrupted_run(10, 0), [100, 90.3, 90.30]],
      [li_run(english, 'sequence', 'gcn', trees='task'), [86.0, 89.5, 104.07]],
      [li_run(english, 'sequence', 'gcn'), [90.22, 89.8, 99.53]],
      [li_run(english, 'sequence', 'gcn', trees='bist'), [90.05, 89.7, 99.61]],
      [li_run(english, 'sequence', 'gcn', trees='gold'), [100, 90.5, 90.50]],
    ]),
    table('Li et al., Table 9: the quality of constituent trees', tree_quality_columns('wsj', 'Bracket F1'), [
      [li_run('conll2005', 'sequence', 'gcn', 'baseline'), [93.8, 85.6, 91.26]],
      [li_run('conll2005', 'sequence', 'gcn'), [93.8, 87.0, 92.75]],
      [li_run('conll2005', 'sequence', 'gcn', trees='kitaev_klein'), [95.4, 88.5, 92.77]],
      [li_run('conll2005', 'sequence', 'gcn', trees='gold'), [100, 92.6, 92.60]],
    ]),
    table(
      'Li et al., Table 10: roles, with and without soft pruning',
      [
        column(predicate_type + ' ' + role, 'test', 'predicate_and_role/%s %s' % [predicate_type, role])
        for predicate_type in ['verbal', 'nominal']
        for role in ['ARG0', 'ARG1', 'ARG2', 'ARGM-*']
      ],
      [
        [li_run(english, 'tree', 'none'), [92.5, 93.5, 83.0, 81.2, 83.3, 87.2, 81.0, 75.4]],
        [li_run(english, 'tree', 'syn_rule'), [92.7, 93.5, 84.1, 81.5, 83.6, 87.4, 82.8, 76.3]],
      ],
    ),
    table('Li et al., Table 11: mirror arcs', [column('Share that is right', 'test', 'recall:mirroring/mirror')], [
      [li_run(english, models[i], syntax), [{ none: [88.4, 88.7, 89.0], gcn: [89.7, 89.9, 89.5] }[syntax][i]]]
      for i in [0, 1, 2]
      for syntax in ['none', 'gcn']
    ]),
    table('Li et al., Table 12: better trees, under pretrained models', tree_quality_columns('test', 'LAS')[:2], [
      [li_run(english, 'graph', if row[0] == null then 'none' else 'gcn', ['elmo', 'bert'][i], row[0]), [row[1], row[2 + i]]]
      for i in [0, 1]
      for row in [[null, null, 90.4, 91.4], ['task', 86.00, 90.2, 91.5], ['biaffine', 90.22, 91.1, 91.8], ['hpsg', 94.34, 91.5, 92.0]]
    ]),
    table('Li et al., Table 13: tags and lemmas', [column('WSJ', 'test')], [
      [li_run(english, 'sequence', 'gcn', ['elmo', 'bert'][i], suffix=row[0], arguments=row[1]), [row[2 + i]]]
      for i in [0, 1]
      for row in [['', {}, 89.8, 90.3], ['-no_tags', { tags: false }, 89.5, 90.2], ['-no_lemmas', { lemmas: false }, 89.6, 90.3]]
    ]),
    table(
      'Li et al., Figure 11: what hard pruning keeps of the training set',
      [column('%s, k = %d' % [key, k], 'train', 'pruning/k_order/%d/%s' % [k, key]) for key in ['coverage', 'reduction'] for k in [1, 2, 3, 10, 20]],
      [[add_train_split(li_run(english, 'sequence', 'k_order')), [94.5, 'about 98', 99, null, 100, 'over 50', 'about 40', 'about 33', null, null]]],
    ),
    table(
      'Li et al., Figure 12: pruning by faulty trees',
      tree_quality_columns('test', 'LAS')[:2],
      [[corrupted_run(k, percent), [null, null]] for k in [1, 10] for percent in corruption_percents],
      {
        text: 'Table 8 has the two points that the paper gives as numbers.',
        plot: {
          x_label: 'Chance of a wrong head (%)',
          ticks: std.map(std.toString, corruption_percents),
          lines: { ['k = %d' % k]: [corrupted_run(k, percent).name for percent in corruption_percents] for k in [1, 10] },
        },
      },
    ),
    table(
      'SpanGCN: CoNLL-2005',
      dev_and_test_columns,
      [[span_gcn_run('conll2005', 'span_gcn'), [null, 85.4, 75.5]]] + [
        [run, [null, null, null]]
        for run in [span_gcn_run('conll2005', 'bilstm'), span_gcn_run('conll2005', 'span_gcn', trees='gold'), span_gcn_run('conll2005', 'gcn')]
                   + [span_gcn_run('conll2005', encoder, words) for words in ['elmo', 'roberta'] for encoder in ['bilstm', 'span_gcn']]
      ],
      { text: "Our copy of the slides has no numbers. The published figures are those of Li et al., Table 4." },
    ),
    table(
      'SpanGCN: by distance, on CoNLL-2005 dev',
      [column(group, 'dev', 'distance/' + group) for group in ['1', '2', '3-4', '5-7', '8-11', '12+']],
      [[span_gcn_run('conll2005', encoder), []] for encoder in ['bilstm', 'gcn', 'span_gcn']],
    ),
    table('SpanGCN: CoNLL-2012', test_columns('conll2012'), [[span_gcn_run('conll2012', 'bilstm'), []], [span_gcn_run('conll2012', 'span_gcn'), [84.4]]]),
    table(
      'SpanGCN: FrameNet 1.5',
      [column('Test', 'test', 'given')],
      [[span_gcn_run('framenet15', encoder), []] for encoder in ['bilstm', 'span_gcn']],
    ),
  ];

  // A run that several tables share is trained once, and carries the published scores of all.
  local cells = [
    {
      run: row[0],
      scores: {
        ['%s / %s' % [table_config.title, table_config.columns[i].title]]: row[1][i]
        for i in std.range(0, std.length(row[1]) - 1)
        if row[1][i] != null
      },
    }
    for table_config in tables
    for row in table_config.rows
  ];
  local runs_by_name = std.foldl(
    function(runs, cell) runs { [cell.run.name]+: cell.run { published+: cell.scores } },
    cells,
    {},
  );
  {
    title: "The papers' tables",
    text: 'A published figure stands in brackets beside ours. docs/papers.md names each way in which a run differs.',
    split: 'test',
    runs: std.objectValues(runs_by_name),
    sections: [
      { [key]: table_config[key] for key in std.objectFields(table_config) if key != 'rows' } { runs: [row[0].name for row in table_config.rows] }
      for table_config in tables
    ],
  }
