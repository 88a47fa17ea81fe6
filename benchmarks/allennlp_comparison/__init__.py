"""AllenNLP's own `srl_bert` beside our `ewt_transformer.jsonnet`: `make benchmark`."""
