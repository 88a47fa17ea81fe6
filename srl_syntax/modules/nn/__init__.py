"""Hardware-specific layers and kernels: mixed precision, int8 quantization and LoRA."""
