// The parts of a config that define the word representation: token indexers, embedders and their vocabulary.
local embed_feature(namespace, feature, dim, lowercase=true) = {
  indexer: {
    type: 'single_id',
    namespace: namespace,
    feature_name: feature,
    lowercase_tokens: lowercase,
  },
  embedder: { type: 'embedding', vocab_namespace: namespace, embedding_dim: dim },
};

local elmo_url_prefix = 'https://allennlp.s3.amazonaws.com/models/elmo/2x4096_512_2048cnn_2xhighway/elmo_2x4096_512_2048cnn_2xhighway';

// `features` says which of tokens, characters, lemmas and tags have embeddings that are trained from scratch.
function(words, features, hparams, language, fine_tune, files)
  local sources = if std.isArray(words) then words else [words];
  local has_source(name) = std.member(sources, name);
  local hub_names = [name for name in sources if !std.member(['scratch', 'glove', 'fasttext', 'elmo'], name)];
  local file_paths = {
    glove: '(https://nlp.stanford.edu/data/glove.6B.zip)#glove.6B.100d.txt',
    fasttext: 'https://dl.fbaipublicfiles.com/fasttext/vectors-crawl/cc.%s.300.vec.gz' % language,
    elmo_options: elmo_url_prefix + '_options.json',
    elmo_weights: elmo_url_prefix + '_weights.hdf5',
  } + files;
  // The first `min_words` words of the file are kept, in addition to those of the training data.
  local static_embeddings = {
    [if has_source('glove') then 'glove']: { dim: 100, lowercase: true, min_words: 400000 },
    [if has_source('fasttext') then 'fasttext']: { dim: 300, lowercase: false, min_words: 200000 },
  };
  local map_static_embeddings(get_value) = { [name]: get_value(name) for name in std.objectFields(static_embeddings) };
  local inputs = {
    [if features.tokens then 'tokens']: embed_feature('tokens', 'text', hparams.word_dim),
    [if features.characters then 'characters']: {
      indexer: { type: 'srl_characters' },
      embedder: { type: 'srl_characters', num_filters: hparams.character_dim, hidden_size: hparams.character_dim },
    },
    [if features.lemmas then 'lemmas']: embed_feature('lemmas', 'lemma_', hparams.lemma_dim),
    [if features.tags then 'tags']: embed_feature('parts_of_speech', 'tag_', hparams.tag_dim, lowercase=false),
    [if has_source('elmo') then 'elmo']: {
      indexer: { type: 'elmo_characters' },
      embedder: {
        type: 'srl_elmo',
        options_file: file_paths.elmo_options,
        weight_file: file_paths.elmo_weights,
        trainable: fine_tune,
      },
    },
  } + map_static_embeddings(function(name) embed_feature(name, 'text', static_embeddings[name].dim, static_embeddings[name].lowercase) {
    embedder+: { pretrained_file: file_paths[name], trainable: false },
  });
  local collect(component) = { [name]: inputs[name][component] for name in std.objectFields(inputs) };

  assert std.length(hub_names) <= 1 : 'words takes one Hugging Face encoder at most';
  assert hub_names != [] || has_source('elmo') || !fine_tune : 'fine_tune needs a Hugging Face name or elmo for words';
  assert hub_names != [] || inputs != {} : 'every word representation is turned off';
  assert std.length(file_paths) == 4 : 'files takes the keys glove, fasttext, elmo_options and elmo_weights';
  {
    dataset_reader+: { [if inputs != {} then 'token_indexers']: collect('indexer') },
    vocabulary+: {
      // Rare words map to the OOV token, so that its embedding is trained.
      min_count: { [name]: hparams.min_count for name in ['tokens', 'lemmas'] if features[name] },
      [if static_embeddings != {} then 'pretrained_files']: map_static_embeddings(function(name) file_paths[name]),
      [if static_embeddings != {} then 'min_pretrained_embeddings']: map_static_embeddings(function(name) static_embeddings[name].min_words),
      [if static_embeddings != {} then 'only_include_pretrained_words']: true,
    },
    model+: {
      [if inputs != {} then 'text_field_embedder']: { token_embedders: collect('embedder') },
      [if hub_names != [] then 'pretrained']: {
        model_name: hub_names[0],
        trainable: fine_tune,
        mix_layers: true,
        cache: if !fine_tune then hparams.feature_cache,
      },
      // AllenNLP initializes an embedding near zero, which slows the LSTM's convergence.
      [if features.tokens || features.lemmas || features.tags then 'initializer']: {
        regexes: [['token_embedder_(tokens|lemmas|tags)\\.weight', { type: 'normal', std: 0.5 }]],
      },
    },
    trainer+: {
      optimizer+: {
        [if fine_tune then 'parameter_groups']: [[['pretrained\\.encoder\\.|\\.bilm\\.'], { lr: 3e-5 }]],
      },
    },
  }
