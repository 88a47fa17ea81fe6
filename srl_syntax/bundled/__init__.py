"""The archives of the shipped models, which `archives.shipped` names."""
