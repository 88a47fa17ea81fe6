// Li et al.'s graph model with a GCN on Universal Propositions, over the treebank's gold trees.
// Name any treebank of version 2.0 as up2_TREEBANK, or a language of 1.0 as up1_LANGUAGE.
(import 'lib/srl.libsonnet').experiment(
  corpus='up2_de_gsd',
  path='data/up',
  model='graph',
  encoder='gcn',
  words='fasttext',
  size='paper',
  test=true,
)
