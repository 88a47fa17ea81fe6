// Returns `choices[value]`, or raises an error that names the argument and lists its valid values.
function(argument_name, value, choices)
  if std.objectHas(choices, value) then choices[value]
  else error '%s=%s is not one of: %s' % [argument_name, value, std.join(', ', std.objectFields(choices))]
