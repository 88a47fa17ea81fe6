// Dependency-based SRL on the English Web Treebank, with a GCN over its gold dependency trees.
// First run: srl-syntax data ewt data/ewt
(import 'lib/srl.libsonnet').experiment(corpus='ewt_dependency', encoder='gcn')
