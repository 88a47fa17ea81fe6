// The corpora that `experiment` knows by name. `folder` is each one's directory, relative to the working
// directory. The file names are those of its publisher or of its standard conversion scripts.
local split_files(suffix) = {
  train: 'train' + suffix,
  dev: 'dev' + suffix,
  tests: { in_domain: 'test' + suffix },
};
local defaults = { language: 'en', reader: {}, rule_size: 20 };
local predicted_syntax = { reader+: { syntax: 'predicted' } };
// For corpora whose main files may hold gold trees: only trees from a companion file count as predicted.
local predicted_companions = { has_parsed_companions: true };

local conll2009(name, language_code, distributor, out_of_domain=null) = defaults + predicted_syntax {
  local test_stem = 'CoNLL2009-ST-evaluation-' + name,
  folder: 'data/conll2009/CoNLL2009-ST-' + name,
  train: 'CoNLL2009-ST-%s-train.txt' % name,
  dev: 'CoNLL2009-ST-%s-development.txt' % name,
  tests: { in_domain: test_stem + '.txt', [out_of_domain]: test_stem + '-ood.txt' },
  style: 'dependency',
  language: language_code,
  source: 'CoNLL-2009 %s comes from %s' % [name, distributor],
};
local ldc_part1 = 'the Linguistic Data Consortium, as LDC2012T03';
local ldc_part2 = 'the Linguistic Data Consortium, as LDC2012T04';

local known_corpora = {
  toy_span: defaults + split_files('.gold_conll') { folder: 'fixtures', style: 'span', tests: {} },
  toy_dependency: defaults + split_files('.conllu') { folder: 'fixtures', style: 'dependency', tests: {} },

  local ewt = defaults { folder: 'data/ewt', source: 'get it with `srl-syntax data ewt data/ewt`' },
  ewt_span: ewt + split_files('.gold_conll') { style: 'span' },
  ewt_dependency: ewt + split_files('.conllu') { style: 'dependency' },

  // It has no dev set, so it cannot be the first corpus. At this `weight`, an epoch has about as many of its
  // words as of EWT's. A phrasal sense has one or two examples, and its competing senses are frequent in EWT.
  propbank_examples: defaults {
    folder: 'data/propbank_examples',
    train: 'train.jsonl',
    dev: null,
    tests: {},
    style: 'span',
    source: 'get it with `srl-syntax data propbank_examples data/propbank_examples`',
    weight: 0.3,
    phrasal_weight: 2,
  },

  other_languages: self.propbank_examples {
    folder: 'data/other_languages',
    source: 'get it with `srl-syntax data other_languages data/other_languages`',
    weight: 0.15,
    phrasal_weight: null,
  },

  // FrameNet has no trees, so any trees in a companion file are predicted.
  framenet15: defaults + predicted_syntax + split_files('') {
    folder: 'data/fndata-1.5',
    style: 'framenet',
    source: 'request FrameNet 1.5 at framenet.icsi.berkeley.edu, and unpack it',
  },
  framenet17: defaults + predicted_syntax + split_files('') {
    folder: 'data/framenet',
    style: 'framenet',
    source: 'get it with `srl-syntax data framenet data/framenet`',
  },

  conll2005: defaults + predicted_companions {
    folder: 'data/conll2005',
    train: 'train-set',
    dev: 'dev-set',
    tests: { wsj: 'test.wsj', brown: 'test.brown' },
    style: 'span',
    source: 'build CoNLL-2005 with the scripts at www.cs.upc.edu/~srlconll, from the Penn Treebank '
            + 'of the Linguistic Data Consortium (LDC99T42)',
  },
  conll2008: defaults + predicted_syntax {
    folder: 'data/conll2008',
    train: 'train/train.closed',
    dev: 'devel/devel.closed',
    tests: { wsj: 'test.wsj/test.wsj.closed.GOLD', brown: 'test.brown/test.brown.closed.GOLD' },
    style: 'dependency',
    source: 'CoNLL-2008 comes from the Linguistic Data Consortium, as LDC2009T12',
  },
  conll2012: defaults + predicted_companions {
    local get_directory(split) = split + '/data/english/annotations',
    folder: 'data/conll2012',
    train: get_directory('train'),
    dev: get_directory('development'),
    tests: { in_domain: get_directory('conll-2012-test') },
    style: 'span',
    source: 'build CoNLL-2012 with the scripts at conll.cemantix.org/2012, from OntoNotes 5.0 of '
            + 'the Linguistic Data Consortium (LDC2013T19)',
  },

  conll2009_catalan: conll2009('Catalan', 'ca', ldc_part1),
  conll2009_chinese: conll2009('Chinese', 'zh', ldc_part2),
  conll2009_czech: conll2009('Czech', 'cs', ldc_part1, 'out_of_domain'),
  conll2009_english: conll2009('English', 'en', ldc_part2, 'brown'),
  conll2009_german: conll2009('German', 'de', ldc_part1, 'out_of_domain'),
  conll2009_japanese: conll2009(
    'Japanese', 'ja', "the Kyoto University Text Corpus, through the task's organizers (ufal.mff.cuni.cz/conll2009-st)"
  ) { rule_size: 120 },
  conll2009_spanish: conll2009('Spanish', 'es', ldc_part1),
};

// `up2_de_gsd` is the treebank de_gsd in version 2.0; `up1_de` is German in version 1.0.
local universal_propositions(version, treebank) = defaults {
  local get_file_name(split) = '%s-up-%s.%s' % [treebank, split, if version == '1' then 'conllu' else 'conllup'],
  folder: 'data/up',
  train: get_file_name('train'),
  dev: get_file_name('dev'),
  tests: { in_domain: get_file_name('test') },
  style: 'dependency',
  language: std.split(treebank, '_')[0],
  source: 'Universal Propositions is at github.com/UniversalPropositions'
          + if version == '1' then '' else ', and its words are in Universal Dependencies 2.9',
};

local get_corpus_by_name(name) =
  if std.objectHas(known_corpora, name) then known_corpora[name]
  else if std.startsWith(name, 'up1_') || std.startsWith(name, 'up2_') then universal_propositions(name[2], name[4:])
  else error 'corpus=%s is not one of: %s, up1_LANGUAGE, up2_TREEBANK' % [name, std.join(', ', std.objectFields(known_corpora))];

local custom_defaults = defaults { name: null, folder: null, dev: null, tests: {}, style: 'span' };
local valid_keys = ['name', 'folder', 'train', 'dev', 'tests', 'style', 'language', 'head', 'weight', 'phrasal_weight', 'layers', 'all_predicates', 'vary', 'soft', 'imitate', 'teacher'];

// `corpus` is a name, an object with a `name` and overrides, or an object with the user's `train` and `dev` files.
function(corpus)
  if std.isString(corpus) then get_corpus_by_name(corpus) { name: corpus }
  else
    local unknown_keys = [key for key in std.objectFields(corpus) if !std.member(valid_keys, key)];
    assert unknown_keys == [] : 'a corpus has the keys %s, not %s' % [std.join(', ', valid_keys), unknown_keys[0]];
    assert 'train' in corpus || 'name' in corpus : 'a corpus needs a `name`, or its `train` and `dev` files';
    (if 'train' in corpus then custom_defaults else get_corpus_by_name(corpus.name)) + corpus
