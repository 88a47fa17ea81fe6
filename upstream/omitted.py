"""The parts of the wheels that are not bundled."""

_OTHER_TASKS = (
    *("classification", "coref", "generation", "lm", "mc", "pair_classification"),
    *("rc", "vision"),
)
_OTHER_MODEL_CARDS = (
    *("coref", "evaluate_rc", "generation", "glove-sst", "lm-", "mc-", "nlvr2", "pair-"),
    *("rc-", "roberta-sst", "semparse", "ve-", "vgqa", "vqa"),
)

# Glob patterns, by the reason to omit them.
OMITTED = {
    "They need torchvision.": ["allennlp/modules/vision", "allennlp/data/image_loader.py"],
    "They need fairscale.": [
        "allennlp/nn/parallel/fairscale_fsdp_accelerator.py",
        "allennlp/nn/checkpoint/fairscale_checkpoint_wrapper.py",
    ],
    "They serve other tasks, and need datasets, py-rouge or torchvision.": [
        f"allennlp_models/{task}" for task in _OTHER_TASKS
    ],
    "They describe models of omitted tasks.": [
        f"allennlp_models/modelcards/{prefix}*" for prefix in _OTHER_MODEL_CARDS
    ],
}
