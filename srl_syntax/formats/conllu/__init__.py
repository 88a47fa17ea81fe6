"""CoNLL-U and CoNLL-U Plus, and the dialects that add semantic roles to them."""
