// Each function returns a complete AllenNLP config. docs/training.md describes the arguments.
local get_base_config = import 'base.libsonnet';
local choose = import 'choose.libsonnet';
local get_corpus = import 'corpora.libsonnet';
local sizes = import 'sizes.libsonnet';
local get_word_representation = import 'words.libsonnet';

{
  // One combination of model, syntax encoder and pruner from Li et al. (2021).
  experiment(
    corpus,
    model='sequence',
    encoder='none',
    trees=null,
    pruning='none',
    words='scratch',
    size='small',
    indicator=true,
    tokens=true,
    characters=true,
    tags=true,
    lemmas=true,
    fine_tune=false,
    crf=false,
    path=null,
    companion=null,
    parsers=[],
    files={},
    frames=null,
    test=false,
  )::
    local corpus_info = get_corpus(corpus);
    local hparams = choose('size', size, sizes) + if model == 'graph' then sizes[size].graph else {};
    local has_spans = corpus_info.style != 'dependency';
    local tree_type = if trees != null then trees else if has_spans then 'constituent' else 'dependency';
    local tree_encoder = choose('encoder', encoder, {
      none: null,
      gcn: { type: 'syntactic_gcn', num_layers: hparams.num_gcn_layers, dropout: hparams.dropout },
      sa_lstm: { type: 'sa_lstm', hidden_size: hparams.sa_lstm_size },
      tree_lstm: { type: 'tree_lstm', hidden_size: hparams.hidden_size },
      span_gcn: { type: 'span_gcn', dropout: hparams.dropout },
    });
    local syntax_encoder =
      if tree_type == 'constituent' && !std.member(['none', 'span_gcn'], encoder)
      then { type: 'constituent', encoder: tree_encoder }
      else tree_encoder;
    local pruner_trees = choose('pruning', pruning, {
      none: null,
      k_order: 'dependency',
      syn_rule: 'dependency',
      constituent: 'constituent',
    });
    local model_config = choose('model', model, {
      sequence: {
        type: 'srl_sequence',
        scorer: { type: 'mlp', hidden_dim: hparams.mlp_dim },
        predicate_encoder: { type: 'srl_bilstm', hidden_size: hparams.predicate_tagger_dim },
      },
      tree: {
        type: 'srl_tree',
        scorer: { type: 'biaffine', hidden_dim: hparams.biaffine_dim, dropout: hparams.dropout },
        root_dim: hparams.predicate_tagger_dim,
      },
      graph: {
        type: 'srl_graph',
        hidden_dim: hparams.biaffine_dim,
        unary_dim: hparams.predicate_tagger_dim,
        distance_dim: hparams.distance_dim,
        predicate_beam: hparams.predicate_beam,
        widen_beam: hparams.widen_beam,
      },
    });
    local features = { tokens: tokens, characters: characters, tags: tags, lemmas: lemmas };

    assert choose('trees', tree_type, { dependency: true, constituent: true });
    assert encoder != 'span_gcn' || tree_type == 'constituent' :
           "encoder='span_gcn' reads constituent trees only: add trees='constituent'";
    assert pruner_trees != 'dependency' || !has_spans :
           "pruning='%s' prunes head words, so it needs a corpus in dependency style" % pruning;
    assert pruning != 'constituent' || has_spans :
           "pruning='constituent' prunes spans, so it needs a corpus in span style";
    assert pruning != 'constituent' || model == 'graph' :
           "pruning='constituent' needs model='graph': the others tag words, and have no spans to prune";
    assert pruning != 'k_order' || model == 'graph' || encoder == 'none' || tree_type == 'dependency' :
           "pruning='k_order' removes words, which would break the encoder's constituent trees";
    assert !crf || model != 'graph' : "model='graph' has no tags, so no crf";
    assert indicator || model != 'sequence' : "model='sequence' knows the predicate by the indicator alone";

    get_base_config(corpus_info, hparams, path, companion, parsers, if encoder != 'none' then tree_type, pruner_trees, frames, test)
    + get_word_representation(words, features, hparams, corpus_info.language, fine_tune, files)
    + {
      model+: model_config {
        indicator_dim: if indicator then 16 else 0,
        encoder: {
          type: 'srl_bilstm',
          hidden_size: hparams.hidden_size,
          num_layers: hparams.num_layers,
          dropout: hparams.dropout,
          recurrent_dropout: hparams.recurrent_dropout,
        },
        [if syntax_encoder != null then 'syntax_encoder']: syntax_encoder,
        dropout: hparams.dropout,
        [if pruning != 'none' then 'pruner']: {
          type: pruning,
          [if pruning == 'syn_rule' && corpus_info.rule_size != 20 then 'top']: corpus_info.rule_size,
        },
        [if size == 'paper' then 'predicate_weight']: 1,
        [if crf then 'decoder']: { type: 'crf' },
      },
    },

  // A fine-tuned Hugging Face encoder whose only input is the words, with small heads.
  transformer:: (import 'transformer.libsonnet')($.experiment),

  // The model of Marcheggiani and Titov (2020), or with `encoder` one of its two baselines.
  span_gcn(
    corpus,
    encoder='span_gcn',
    words='glove',
    size='small',
    path=null,
    companion=null,
    parsers=[],
    files={},
    frames=null,
    test=false,
  )::
    local corpus_info = get_corpus(corpus);
    local span_gcn_hparams = choose('size', size, sizes).span_gcn;
    local hparams = sizes[size] + span_gcn_hparams + if corpus_info.style == 'framenet' then span_gcn_hparams.framenet else {};
    local highway_lstm(num_layers) = {
      type: 'highway_lstm',
      hidden_size: hparams.highway_size,
      num_layers: num_layers,
      recurrent_dropout: hparams.recurrent_dropout,
    };
    // Each has a skip connection from its input to its output. Without one, as in `srl_bilstm`, the
    // states of the highway LSTM below can grow until they saturate the gates.
    local middle_layer = choose('encoder', encoder, {
      span_gcn: { trees: 'constituent', encoder: { type: 'span_gcn', dropout: hparams.gcn_dropout } },
      gcn: { trees: 'dependency', encoder: { type: 'dependency_gcn', dropout: hparams.gcn_dropout } },
      bilstm: { trees: null, encoder: highway_lstm(2) },
    });
    // The paper uses only frozen embeddings. Without those, word and character embeddings are trained.
    local is_from_scratch = words == 'scratch';
    local features = { tokens: is_from_scratch, characters: is_from_scratch, tags: false, lemmas: false };

    get_base_config(corpus_info, hparams, path, companion, parsers, middle_layer.trees, null, frames, test)
    + get_word_representation(words, features, hparams, corpus_info.language, false, files)
    + {
      model+: {
        type: 'srl_sequence',
        normalize_words: true,
        dropout: hparams.dropout,
        indicator_dim: hparams.indicator_dim,
        encoder: highway_lstm(hparams.num_layers),
        [if middle_layer.trees != null then 'syntax_encoder']: middle_layer.encoder,
        join_syntax: false,
        top_encoders: (if middle_layer.trees == null then [middle_layer.encoder] else []) + [highway_lstm(2)],
        scorer: { type: 'bilinear', hidden_dim: hparams.biaffine_dim },
        decoder: { type: 'crf' },
        predicate_encoder: { type: 'srl_bilstm', hidden_size: hparams.predicate_tagger_dim },
      },
    },
}
