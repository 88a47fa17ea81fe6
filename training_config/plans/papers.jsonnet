// The papers' own tables, at their sizes, for those who hold the corpora. It needs a GPU and weeks; choose rows
// with --only. Set the paths below, then: srl-syntax study training_config/plans/papers.jsonnet -s runs/papers
(import '../lib/papers.libsonnet')({
  // A corpus's directory, if it is not where lib/corpora.libsonnet looks for it: `conll2005: '/corpora/conll05'`.
  folders: {},
  // The files of trees beside each data file, whose name up to its suffix is `{stem}`.
  trees: {
    // For CoNLL-2009, in CoNLL-U. `biaffine` is needed for each language, and the others for English.
    biaffine: '{stem}.biaffine.conllu',
    bist: '{stem}.bist.conllu',
    hpsg: '{stem}.hpsg.conllu',
    // For CoNLL-2005 and CoNLL-2012, in Treebank brackets.
    choe_charniak: '{stem}.choe_charniak.trees',
    kitaev_klein: '{stem}.kitaev_klein.trees',
    // For CoNLL-2005 alone: the Treebank's own trees; those as dependencies; and a parser's dependencies.
    gold: '{stem}.gold.trees',
    gold_dependencies: '{stem}.gold.conllu',
    dependencies: '{stem}.parsed.conllu',
  },
  // ELMo in AllenNLP's two files, for each language but English, which is downloaded.
  files(language):: if language == 'en' then {} else {
    elmo_options: 'data/elmo/%s/options.json' % language,
    elmo_weights: 'data/elmo/%s/weights.hdf5' % language,
  },
  encoders: {
    bert: 'google-bert/bert-large-cased',
    roberta: 'FacebookAI/roberta-large',
    xlnet: 'xlnet/xlnet-large-cased',
    albert: 'albert/albert-xxlarge-v2',
  },
  // Predicts the tags and lemmas of CoNLL-2005 and CoNLL-2012.
  tagger: 'nltk',
  size: 'paper',
})
