"""Showing a result on a terminal."""

from srl_syntax.data.description_filter import describe_role, simplify_sense_description
from srl_syntax.data.roles import get_core_number
from srl_syntax.errors import printable
from srl_syntax.labelling.shapes import Result

# ANSI SGR codes.
_BOLD = "1"
_FAINT = "2"
_MODIFIER_COLOUR = "36"
_OTHER_CORE_COLOUR = "35"
_CORE_COLOURS = {"0": "34", "1": "32", "2": "33"}


def format_result(result: Result, in_colour: bool, language: str = "en") -> str:
    """Return the sentence, then each predicate with one argument on each line.

    Args:
        result: The labelled sentence.
        in_colour: Whether to use ANSI escape codes.
        language: The language of the model's descriptions of senses and roles.
    """

    def apply_style(text: str, style: str) -> str:
        return f"\x1b[{style}m{printable(text)}\x1b[0m" if in_colour else printable(text)

    def format_description(description: str | None) -> str:
        return "  " + apply_style(f"({description})", _FAINT) if description else ""

    sentence = " ".join(str(result.get("sentence", "")).split() or result["words"])
    lines = [apply_style(sentence, _BOLD)]
    width = max((len(a["role"]) for verb in result["verbs"] for a in verb["arguments"]), default=0)
    for verb in result["verbs"]:
        name = f"{verb['verb']}: {verb['sense']}" if "sense" in verb else verb["verb"]
        description = simplify_sense_description(verb.get("meaning"), language)
        lines.append(f"  {apply_style(name, _BOLD)}{format_description(description)}")
        for argument in verb["arguments"]:
            core_role = get_core_number(argument["role"])
            colour = (
                _CORE_COLOURS.get(core_role, _OTHER_CORE_COLOUR) if core_role else _MODIFIER_COLOUR
            )
            line = f"{argument['role']:{width}}  {' '.join(argument['text'].split())}"
            description = describe_role(argument["role"], argument.get("meaning"), language)
            lines.append(f"    {apply_style(line, colour)}{format_description(description)}")
    return "\n".join(lines) + "\n"
