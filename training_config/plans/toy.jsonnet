// A minute on the fixtures: srl-syntax study training_config/plans/toy.jsonnet -s runs/toy
local study = import '../lib/study.libsonnet';
local run(name, encoder, overrides={}) =
  study.run(name, { corpus: 'toy_dependency', size: 'tiny', encoder: encoder })
  + { overrides: { 'trainer.num_epochs': 4 } + overrides };

{
  title: 'A toy study',
  text: 'The fixtures are far too small for these figures to mean anything.',
  runs: [
    run('plain', 'none') { seeds: [1, 2] },
    run('gcn', 'gcn'),
    run('gcn-faulty', 'gcn', { 'dataset_reader.corrupt': 0.5 }),
  ],
  sections: [
    {
      title: 'Syntax',
      runs: ['plain', 'gcn', 'gcn-faulty'],
      plot: { x_label: 'Wrong heads (%)', ticks: ['0', '50'], lines: { GCN: ['gcn', 'gcn-faulty'] } },
      claims: [{ text: 'A GCN helps', contrasts: [study.beats('gcn', 'plain')] }],
    },
    { title: 'By distance', runs: ['plain', 'gcn'], breakdown: 'distance' },
  ],
}
