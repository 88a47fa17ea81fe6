"""Model archives: packing, validation and bundled models."""
