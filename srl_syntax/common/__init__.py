"""Files, archives and plugins. This package has no NLP code."""
