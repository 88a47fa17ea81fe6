// Helper functions for the parts of a plan. docs/study.md describes them.
local get_corpus = import 'corpora.libsonnet';
// `transformer` takes a list of corpora, of which the first is scored.
local get_scored_corpus(corpus) = get_corpus(if std.isArray(corpus) then corpus[0] else corpus);

{
  // The file of a split, for the `arguments` of a run.
  path(arguments, split)::
    local corpus_info = get_scored_corpus(arguments.corpus);
    local directory = if std.get(arguments, 'path') == null then corpus_info.folder else arguments.path;
    local file = ({ train: corpus_info.train, dev: corpus_info.dev } + corpus_info.tests)[split];
    assert file != null : 'the corpus has no `%s` file' % split;
    if directory == null then file else directory + '/' + file,

  // The files of a corpus's dev and test sets.
  splits(corpus, arguments={}):: {
    [if name == 'in_domain' then 'test' else name]: $.path(arguments { corpus: corpus }, name)
    for name in ['dev'] + std.objectFields(get_scored_corpus(corpus).tests)
  },

  // A run that is scored on all of those splits.
  run(name, arguments, call='experiment')::
    { name: name, 'function': call, arguments: arguments, splits: $.splits(arguments.corpus, arguments) },

  // `better` scores higher than `worse`.
  beats(better, worse, score='given'):: { plus: [better], minus: [worse], score: score },

  // `run` gains less than `points` F1 points over `baseline`.
  gains_under(points, run, baseline):: { plus: [baseline], minus: [run], above: -points },

  // The first pair's gain is greater than the second's. A pair is a run and its baseline.
  gains_more(first, second):: { plus: [first[0], second[1]], minus: [first[1], second[0]] },
}
