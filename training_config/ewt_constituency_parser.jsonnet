// Constituent trees from words alone. First run: srl-syntax data ewt data/ewt
(import 'lib/parser.libsonnet')('constituents', 'data/ewt/train.gold_conll', 'data/ewt/dev.gold_conll')
