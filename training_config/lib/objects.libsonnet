// Functions that select the fields of an object.
{
  // The fields of `object` that are in `keys` and are not null.
  pick(object, keys):: { [key]: object[key] for key in keys if key in object && object[key] != null },

  // The fields of `object` that are not in `keys`.
  omit(object, keys):: { [key]: object[key] for key in std.objectFields(object) if !std.member(keys, key) },
}
