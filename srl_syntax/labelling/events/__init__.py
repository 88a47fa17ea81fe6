"""Events: each predicate of a result with its arguments, as a row of a table."""
