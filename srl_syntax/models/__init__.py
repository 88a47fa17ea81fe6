"""`SrlModel`: a shared backbone and one head per task."""
