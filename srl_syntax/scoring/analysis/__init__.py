"""Comparing systems: the analyses of Li et al. (2021), section 5, and of SpanGCN."""
