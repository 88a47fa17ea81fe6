"""Extensions of AllenNLP's training: vocabulary, fine-tuning, callbacks and recovery."""
