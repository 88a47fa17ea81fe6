// Universal Dependencies trees from words alone. First run: srl-syntax data ewt data/ewt
(import 'lib/parser.libsonnet')('dependencies', 'data/ewt/train.conllu', 'data/ewt/dev.conllu')
