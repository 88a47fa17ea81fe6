"""Print the reference of config keys, from the constructors and their docstrings.

Usage: python scripts/write_config_reference.py > docs/config_reference.md

Classes are discovered through AllenNLP's registries, so this script names no module of ours.
"""

import dataclasses
import inspect
import json
import re
import types
import typing
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from allennlp.common import FromParams, Lazy, Registrable
from allennlp.common.plugins import import_plugins

INTRODUCTION = """\
# Config reference

The keys of every class that `srl_syntax` adds to AllenNLP. A heading is a value of `type`.
AllenNLP's own classes, such as `embedding` and the trainer, work as AllenNLP documents them.
[Configs](configs.md) has complete examples. Arguments that training supplies, such as `vocab` and
`input_dim`, are not listed.

`scripts/write_config_reference.py` generates this page from the constructors and their docstrings.
"""


class Section(NamedTuple):
    """The part of the page for one base class.

    Attributes:
        title: The heading.
        usage: Where the classes occur in a config.
        supplied_parameters: Constructor parameters that are not config keys.
        extra_rows: Table rows for keys that `from_params` reads itself.
    """

    title: str
    usage: str
    supplied_parameters: tuple[str, ...] = ()
    extra_rows: tuple[str, ...] = ()


# By the name of the base class, in page order.
SECTIONS = {
    "DatasetReader": Section(
        "Dataset readers",
        "Under `dataset_reader` and `validation_dataset_reader`. A reader that is named after a "
        "[format](formats.md) accepts only that format.",
        ("manual_distributed_sharding", "manual_multiprocess_sharding"),
    ),
    "Corpus": Section("Corpora", "To use several corpora, give a list of these as a data path."),
    "TokenIndexer": Section("Token indexers", "Under `dataset_reader.token_indexers.NAME`."),
    "Parser": Section("Parsers", "In the list `dataset_reader.parsers`."),
    "Vocabulary": Section("Vocabulary", "Under `vocabulary`.", ("instances",)),
    "DataLoader": Section(
        "Data loaders", "Under `data_loader` and `validation_data_loader`.", ("reader", "data_path")
    ),
    "BatchSampler": Section("Batch samplers", "Under `data_loader.batch_sampler`."),
    "Model": Section(
        "Models",
        "Under `model`, which also takes the keys of the [backbone](#backbone) and of the first "
        "[head](#heads). The model's `type` selects that head: `srl_graph` has the head `graph`.",
        ("backbone", "heads"),
        (
            "| `head` | str | | The type of the first head. Required for `srl_model` only. |",
            "| `heads` | dict[str, [Head](#heads)] | `{}` | The other heads, by name. |",
        ),
    ),
    "Backbone": Section("Backbone", "Directly under `model`."),
    "PretrainedEmbedder": Section(
        "Pretrained encoders", "Under `model.pretrained`, where `type` is optional."
    ),
    "TokenEmbedder": Section(
        "Token embedders", "Under `model.text_field_embedder.token_embedders.NAME`."
    ),
    "LetterCase": Section("Letter case", "Under `model.letter_case`."),
    "Head": Section(
        "Heads",
        "Directly under `model` for the first head, and under `model.heads.NAME` for the others.",
        ("name", "word_dim"),
    ),
    "Seq2SeqEncoder": Section(
        "Encoders",
        "Under a head's `syntax_encoder` if the encoder reads a tree, and otherwise under "
        "`encoder`, `predicate_encoder` or `top_encoders`.",
        ("input_dim",),
    ),
    "TagScorer": Section("Scorers", "Under a head's `scorer`.", ("input_dim", "num_tags")),
    "TagDecoder": Section("Decoders", "Under a head's `decoder`.", ("num_roles", "bio")),
    "Pruner": Section("Pruners", "Under a head's `pruner`."),
    "Constraints": Section("Constraints", "Under a head's `constraints`."),
    "FeatureDistillation": Section("Distillation", "Under `model.imitation`.", ("source_model",)),
    "Optimizer": Section("Optimizers", "Under `trainer.optimizer`.", ("model_parameters",)),
    "TrainerCallback": Section("Trainer callbacks", "In the list `trainer.callbacks`."),
}
ALWAYS_SUPPLIED_PARAMETERS = ("self", "vocab", "serialization_dir")
# A predictor is not built from a training config.
EXCLUDED_BASE_CLASSES = ("Predictor",)


class Component(NamedTuple):
    """A class that a config can build. `type_name` is None if the class is not registered."""

    type_name: str | None
    component_class: type
    constructor_name: str = "__init__"


def is_project_class(candidate: type) -> bool:
    return candidate.__module__.partition(".")[0] == "srl_syntax"


def find_components() -> dict[str, list[Component]]:
    """Return the project's configurable classes, by the name of their base class."""
    import_plugins()
    components = defaultdict(list)
    for base_class, registry in Registrable._registry.items():
        for type_name, (subclass, constructor_name) in sorted(registry.items()):
            if is_project_class(subclass) and base_class.__name__ not in EXCLUDED_BASE_CLASSES:
                component = Component(type_name, subclass, constructor_name or "__init__")
                components[base_class.__name__].append(component)
    for subclass in FromParams.__subclasses__():
        if is_project_class(subclass):
            components[subclass.__name__].append(Component(None, subclass))
    return components


def find_constructors(component: Component) -> list[tuple[type, Callable[..., Any]]]:
    """Return the constructor and those that its `**kwargs` reach, each with its defining class."""
    constructors = []
    for owner_class in component.component_class.__mro__:
        if issubclass(owner_class, FromParams) and component.constructor_name in vars(owner_class):
            constructor = getattr(owner_class, component.constructor_name)
            constructors.append((owner_class, constructor))
            if inspect.getfullargspec(constructor).varkw is None:
                break
    return constructors


def parse_descriptions(docstring: str | None, section_name: str) -> dict[str, str]:
    """Return the entries of one section of a Google-style docstring, by parameter name.

    An entry may describe several parameters, as in `first, second: Description.`
    """
    text = inspect.cleandoc(docstring or "")
    section = re.search(rf"^{section_name}:\n((?: {{4}}.*\n?)+)", text, re.MULTILINE)
    if section is None:
        return {}
    unwrapped = re.sub(r"\n {5,}", " ", section[1])
    entries = re.findall(r"^ {4}([\w, ]+): (.*)", unwrapped, re.MULTILINE)
    return {name: description for names, description in entries for name in names.split(", ")}


def collect_descriptions(component: Component) -> dict[str, str]:
    """Return the descriptions of the parameters. A subclass overrides those of its base classes."""
    descriptions: dict[str, str] = {}
    for owner_class, constructor in reversed(find_constructors(component)):
        if dataclasses.is_dataclass(owner_class):
            descriptions |= parse_descriptions(owner_class.__doc__, "Attributes")
        descriptions |= parse_descriptions(owner_class.__doc__, "Args")
        descriptions |= parse_descriptions(constructor.__doc__, "Args")
    return descriptions


def format_type(annotation: Any) -> str:
    """Format `annotation` without `Lazy` and module names, and link classes to their sections."""
    origin = typing.get_origin(annotation)
    arguments = [format_type(argument) for argument in typing.get_args(annotation)]
    if origin is Lazy:
        return arguments[0]
    if origin in (typing.Union, types.UnionType):
        return " or ".join(arguments)
    if origin is not None:
        return f"{origin.__name__}[{', '.join(arguments)}]"
    if annotation is types.NoneType:
        return "null"
    name = getattr(annotation, "__name__", str(annotation))
    if name in SECTIONS:
        return f"[{name}](#{SECTIONS[name].title.lower().replace(' ', '-')})"
    return name


def format_default(parameter: inspect.Parameter) -> str:
    if parameter.default is parameter.empty:
        return "required"
    try:
        return f"`{json.dumps(parameter.default)}`"
    except TypeError:
        return f"a `{type(parameter.default).__name__}`"


def format_rows(component: Component, section: Section) -> list[str]:
    """Return one table row per config key of `component`, inherited keys last."""
    descriptions = collect_descriptions(component)
    excluded_names = {*ALWAYS_SUPPLIED_PARAMETERS, *section.supplied_parameters}
    rows = list(section.extra_rows)
    for owner_class, constructor in find_constructors(component):
        fallback = ""
        if not is_project_class(owner_class):
            fallback = f"See AllenNLP's `{owner_class.__name__}`."
        for name, parameter in inspect.signature(constructor).parameters.items():
            if name in excluded_names or parameter.kind is parameter.VAR_KEYWORD:
                continue
            excluded_names.add(name)
            description = descriptions.get(name, fallback).replace("|", r"\|")
            cells = f"`{name}`", format_type(parameter.annotation), format_default(parameter)
            rows.append(f"| {' | '.join(cells)} | {description} |")
    return rows


def format_summary(component_class: type) -> str:
    """Return the class's name and the first paragraph of its own docstring."""
    paragraph = inspect.cleandoc(component_class.__doc__ or "").partition("\n\n")[0]
    return f"Class `{component_class.__name__}`. {' '.join(paragraph.split())}".strip()


def format_section(section: Section, components: list[Component]) -> Iterator[str]:
    """Yield the blocks of `section`. Classes that inherit one constructor share one table."""
    yield f"## {section.title}\n\n{section.usage}\n"
    groups = defaultdict(list)
    for component in components:
        constructors = find_constructors(component)
        owner_class = constructors[0][0] if constructors else component.component_class
        groups[owner_class].append(component)
    for group in groups.values():
        if group[0].type_name is not None:
            yield "### " + ", ".join(f"`{component.type_name}`" for component in group) + "\n"
        for component in group:
            if len(group) == 1:
                yield format_summary(component.component_class) + "\n"
            elif component.component_class.__doc__:
                yield f"`{component.type_name}`: {format_summary(component.component_class)}\n"
        if rows := format_rows(group[0], section):
            yield "\n".join(
                ["| Key | Type | Default | Description |", "|---|---|---|---|", *rows, ""]
            )
        else:
            yield "No keys besides `type`.\n"


def format_page() -> str:
    components = find_components()
    if mismatched_names := sorted(components.keys() ^ SECTIONS.keys()):
        raise ValueError(f"SECTIONS and the configurable base classes differ in {mismatched_names}")
    blocks = [INTRODUCTION]
    for base_name, section in SECTIONS.items():
        blocks.extend(format_section(section, components[base_name]))
    return "\n".join(blocks)


if __name__ == "__main__":
    print(format_page(), end="")
