// The report of ewt.jsonnet: its tables, and the papers' claims in terms of its runs.
local study = import '../lib/study.libsonnet';
local beats = study.beats;
local claim(text, contrasts) = { text: text, contrasts: contrasts };
local models = ['sequence', 'tree', 'graph'];
local gcn_pairs(corpus) = [['%s-%s-gcn' % [corpus, model], '%s-%s' % [corpus, model]] for model in models];
local list_run_names(pairs) = std.flatMap(std.reverse, pairs);
local gain_contrasts(pairs, score='given') = [beats(pair[0], pair[1], score) for pair in pairs];
local sequence_run(suffix) = 'heads-sequence' + (if suffix == '' then '' else '-' + suffix);
// The probabilities of corrupting a dependency head, in percent.
local corruption_percents = [0, 5, 10, 15];
local corrupted_runs(k) = ['heads-k%d-faulty%d' % [k, percent] for percent in corruption_percents];

{
  corruption_percents:: corruption_percents,
  title: 'A survey of both papers on open data',
  split: 'test',
  groups: 'weblog|email|newsgroup|answers|reviews',
  text: |||
    The questions of Li et al. (2021) and of Marcheggiani and Titov (2020), asked of open data. The models
    are smaller than the papers' (`size='small'`, without GloVe or ELMo) and the corpus is another, so a
    verdict is about this setting. Each table says what else differs between its rows.

    `heads` and `spans` are the English Web Treebank, with the roles of Universal Propositions 1.0 and of
    the PropBank project; `frames` is FrameNet 1.7, with gold frames. Tags and lemmas are predicted, and
    the parsers are [jackknifed](../../docs/parsing.md#jackknifing). The epoch is chosen on dev. One pair of runs has
    several seeds, and the intervals take every other run to be as noisy. The machines are virtual, and
    some are twice as fast as others, so the minutes do not compare the models. To rerun a row:

    ```bash
    srl-syntax study training_config/plans/ewt.jsonnet -s runs/study --publish studies/survey --only NAME --force
    ```
  |||,
  sections: [
    {
      title: 'The three models, with and without a GCN',
      text: 'Confounded: the trees come from parsers that fine-tune MiniLM, so a GCN also brings these models some of what pretraining taught. It adds weights too.',
      runs: list_run_names(gcn_pairs('heads') + gcn_pairs('spans')),
      claims: [
        claim('A syntax encoder helps each model with heads (Li, Table 2)', gain_contrasts(gcn_pairs('heads'))),
        claim('And with spans (Li, Table 4)', gain_contrasts(gcn_pairs('spans'))),
        claim('And with predicates found (Li, Tables 2 and 5)', gain_contrasts(gcn_pairs('heads') + gcn_pairs('spans'), 'found')),
      ],
    },
    {
      title: 'Encoders and pruners',
      text: "`k_order` has the paper's k = 10. EWT's trees are shallow, so that removes next to no word. Confounded: as above, the trees bring pretraining with them, and the encoders differ in size.",
      local encoders = ['gcn', 'sa_lstm', 'tree_lstm'],
      local spans = ['spans-sequence-' + encoder for encoder in encoders + ['span_gcn']],
      runs: std.map(sequence_run, [''] + encoders + ['k_order', 'syn_rule'])
            + ['spans-sequence'] + spans + ['spans-graph', 'spans-graph-constituent'],
      claims: [
        claim('Each encoder helps over dependency trees (Li, Table 2)', [beats(sequence_run(e), sequence_run('')) for e in encoders]),
        claim('Each helps over constituents (Li, Table 4)', [beats(run, 'spans-sequence') for run in spans]),
        claim('Hard pruning helps the sequence model (Li, Table 2)', [beats(sequence_run('k_order'), sequence_run(''))]),
        claim('So does soft pruning (Li, Table 2)', [beats(sequence_run('syn_rule'), sequence_run(''))]),
        claim('Constituent pruning helps the graph model (Li, Table 4)', [beats('spans-graph-constituent', 'spans-graph')]),
        claim('An encoder helps it more (Li, Table 4)', [beats('spans-graph-gcn', 'spans-graph-constituent')]),
      ],
    },
    {
      title: 'The quality of the trees',
      text: 'Confounded: the roles were annotated on the gold trees. Gold spans are gold phrases, and gold head words are derived from the gold dependencies, so a gold tree gives part of the answer away.',
      runs: std.map(sequence_run, ['', 'gcn-weak', 'gcn', 'gcn-gold']) + ['spans-sequence', 'spans-sequence-gcn', 'spans-sequence-gcn-gold'],
      claims: [
        claim('A better parser gives better roles (Li, Table 8)', [beats(sequence_run('gcn'), sequence_run('gcn-weak'))]),
        claim('Gold dependency trees are better still (Li, Table 8)', [beats(sequence_run('gcn-gold'), sequence_run('gcn'))]),
        claim('Gold constituents beat predicted ones (Li, Table 9)', [beats('spans-sequence-gcn-gold', 'spans-sequence-gcn')]),
      ],
    },
    {
      title: 'Pruning by faulty trees',
      text: 'At k = 10 the model keeps next to every word, however faulty the tree, so its stability says little here. Confounded: the faults are random, and the tree without any is gold.',
      runs: corrupted_runs(1) + corrupted_runs(10),
      plot: {
        x_label: 'Chance of a wrong head (%)',
        ticks: std.map(std.toString, corruption_percents),
        lines: { 'k = 1': corrupted_runs(1), 'k = 10': corrupted_runs(10) },
      },
      claims: [
        claim('Tenth-order pruning is stable: it loses under 2 points (Li, Figure 12)', [study.gains_under(2, corrupted_runs(10)[0], corrupted_runs(10)[3])]),
        claim('First-order pruning is worse at each level (Li, Figure 12)', [beats(corrupted_runs(10)[i], corrupted_runs(1)[i]) for i in std.range(0, 3)]),
      ],
    },
    {
      title: 'Frozen pretrained models',
      text: "Confounded: the parser's encoder is tuned and the model's is frozen. Over RoBERTa the parser is also the smaller of the two. No encoder is fine-tuned for roles.",
      runs: std.map(sequence_run, ['', 'gcn', 'minilm', 'minilm-gcn', 'roberta', 'roberta-gcn-weak', 'roberta-gcn', 'roberta-gcn-gold']),
      claims: [
        claim('A pretrained model helps (Li, Table 7)', [beats(sequence_run(name), sequence_run('')) for name in ['minilm', 'roberta']]),
        claim('With a strong one, syntax gains less (Li, Table 7)', [
          study.gains_more([sequence_run('gcn'), sequence_run('')], [sequence_run('roberta-gcn'), sequence_run('roberta')]),
        ]),
        claim('Better trees still help it (Li, Table 12)', [
          beats(sequence_run('roberta-gcn'), sequence_run('roberta-gcn-weak')),
          beats(sequence_run('roberta-gcn-gold'), sequence_run('roberta-gcn')),
        ]),
        claim('Poor trees gain it under 1 point (Li, Table 12)', [study.gains_under(1, sequence_run('roberta-gcn-weak'), sequence_run('roberta'))]),
      ],
    },
    {
      title: 'Tags and lemmas',
      text: 'Confounded: the tags come from a pretrained tagger, and each feature adds weights.',
      runs: std.map(sequence_run, ['gcn', 'gcn-no_tags', 'gcn-no_lemmas']),
      claims: [
        claim('Tags help (Li, Table 13)', [beats(sequence_run('gcn'), sequence_run('gcn-no_tags'))]),
        claim('Lemmas help (Li, Table 13)', [beats(sequence_run('gcn'), sequence_run('gcn-no_lemmas'))]),
      ],
    },
    {
      title: 'SpanGCN',
      text: |||
        The runs without RoBERTa learn words and characters from the corpus, where the paper has GloVe, and
        read no tags or lemmas. Confounded: the BiLSTM among them gets nothing from pretraining, and the other two do, through their trees.
      |||,
      runs: ['spans-highway-' + name for name in ['bilstm', 'gcn', 'span_gcn', 'roberta-bilstm', 'roberta-span_gcn']]
            + ['frames-highway-bilstm', 'frames-highway-span_gcn'],
      claims: [
        claim('SpanGCN beats the BiLSTM', [beats('spans-highway-span_gcn', 'spans-highway-bilstm')]),
        claim('It beats a GCN over dependency trees', [beats('spans-highway-span_gcn', 'spans-highway-gcn')]),
        claim('It still helps over RoBERTa', [beats('spans-highway-roberta-span_gcn', 'spans-highway-roberta-bilstm')]),
        claim('It helps on FrameNet', [beats('frames-highway-span_gcn', 'frames-highway-bilstm')]),
      ],
    },
    {
      title: 'By distance from the predicate',
      text: 'Confounded as the table above. These rows measure a split argument by its outer ends, so one that lies on both sides of its predicate is under 0.',
      runs: ['spans-highway-' + name for name in ['bilstm', 'gcn', 'span_gcn']],
      breakdown: 'distance',
      claims: [claim('For distant arguments SpanGCN is the best of the three', [
        beats('spans-highway-span_gcn', 'spans-highway-' + other, 'distance/8-11')
        for other in ['bilstm', 'gcn']
      ])],
    },
    {
      title: 'Arguments that mirror an arc',
      text: 'Confounded as the first table.',
      runs: list_run_names(gcn_pairs('heads')),
      breakdown: 'mirroring',
      claims: [claim('A GCN helps each model with them (Li, Table 11)', gain_contrasts(gcn_pairs('heads'), 'mirroring/mirror'))],
    },
    { title: 'By genre', text: 'Confounded as the first table. Each genre is a fifth of a small test set.', runs: list_run_names(gcn_pairs('heads') + gcn_pairs('spans')), breakdown: 'document' },
  ],
}
