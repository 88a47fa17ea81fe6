"""Print the reference of the public API: python scripts/write_reference.py > docs/reference.md"""

import inspect
import re
from collections.abc import Iterator
from typing import Any

import srl_syntax
from srl_syntax.labelling import shapes
from srl_syntax.labelling.labeller import Labeller

_INTRODUCTION = """\
# Reference

`scripts/write_reference.py` makes this page from the code. The package has `py.typed`, so a type
checker knows all of it. [Predicting](predicting.md) has examples. Bad input raises
`srl_syntax.errors.InputError`.
"""


def _format_annotation(annotation: Any) -> str:
    """Format `annotation` without module names and forward-reference quotes."""
    text = annotation.__name__ if isinstance(annotation, type) else str(annotation)
    return re.sub(r"\b(?:\w+\.)+|ForwardRef|'(?=[A-Z])|(?<=Predictor)'", "", text)


def _format_function(name: str, function: Any) -> str:
    signature = _format_annotation(re.sub(r"\(self(, )?", "(", str(inspect.signature(function))))
    text, _, arguments = (inspect.getdoc(function) or "").partition("Args:\n")
    items = re.sub(r"^ {4}(\w+):", r"- `\1`:", re.sub(r"\n {8}", " ", arguments), flags=re.M)
    return f"### {name}\n\n`{name}{signature}`\n\n{text}{items}\n"


def _format_typed_dict(typed_dict: Any) -> str:
    """Return a Markdown table of the keys of `typed_dict`, without inherited keys."""
    rows = (
        f"| `{key.name}` | `{_format_annotation(key.type_hint)}` "
        f"| {'yes' if key.is_required else ''} | {key.description} |"
        for key in shapes.get_shape_keys(typed_dict)
        if typed_dict is not shapes.LocatedResult or key.name not in shapes.Result.__annotations__
        if typed_dict is shapes.Syntax or key.name not in shapes.Syntax.__annotations__
    )
    header = "| Key | Type | Always | Meaning |\n|---|---|---|---|"
    return "\n".join([f"### {typed_dict.__name__}\n\n{typed_dict.__doc__}\n\n{header}", *rows, ""])


def generate_sections() -> Iterator[str]:
    yield _INTRODUCTION
    yield "## Labelling\n\n`load` gives an AllenNLP predictor that is also a `Labeller`.\n"
    yield _format_function("srl_syntax.load", srl_syntax.load)
    yield _format_function("Labeller", Labeller)
    for name, method in vars(Labeller).items():
        if not name.startswith("_"):
            yield _format_function(name, method)
    yield "## Requests and results\n\nThese are the typed dicts of `srl_syntax.labelling.shapes`.\n"
    for typed_dict in (shapes.Request, shapes.Result, shapes.LocatedResult):
        yield _format_typed_dict(typed_dict)
    yield from map(_format_typed_dict, (shapes.Verb, shapes.Argument, shapes.Span, shapes.Syntax))


if __name__ == "__main__":
    print("\n".join(generate_sections()), end="")
