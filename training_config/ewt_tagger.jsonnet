// Penn Treebank tags from words alone. First run: srl-syntax data ewt data/ewt
(import 'lib/parser.libsonnet')('tags', 'data/ewt/train.conllu', 'data/ewt/dev.conllu')
