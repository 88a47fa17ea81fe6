"""Neural network modules. They operate on tensors, independently of file formats and tasks."""
