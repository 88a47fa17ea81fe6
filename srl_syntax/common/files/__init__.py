"""Finding, decoding and atomically writing files, independently of their format."""
