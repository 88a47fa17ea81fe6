"""The generated reference of config keys."""

import pytest
from allennlp.common import FromParams

from scripts import write_config_reference as generator
from tests.support import ROOT


class BaseEncoder(FromParams):
    """Args on the constructor."""

    def __init__(self, vocab: object, input_dim: int, size: int, rate: float = 0.5) -> None:
        """Build the encoder.

        Args:
            size, rate: A description on
                two lines: a | b.
        """


class DerivedEncoder(BaseEncoder):
    """Args on the class.

    Args:
        names: The names.

    Attributes:
        rate: Not a description of the parameter.
    """

    def __init__(self, names: list[str] | None = None, size: int = 3, **kwargs: object) -> None:
        pass


def test_page_is_current():
    command = "python scripts/write_config_reference.py > docs/config_reference.md"
    page = (ROOT / "docs/config_reference.md").read_text()
    assert page == generator.format_page(), f"run `{command}`"


def test_rows_include_inherited_keys_and_omit_supplied_parameters():
    component = generator.Component("derived", DerivedEncoder)
    assert generator.format_rows(component, generator.Section("", "", ("input_dim",))) == [
        "| `names` | list[str] or null | `null` | The names. |",
        r"| `size` | int | `3` | A description on two lines: a \| b. |",
        r"| `rate` | float | `0.5` | A description on two lines: a \| b. |",
    ]


def test_base_class_without_section_is_an_error(monkeypatch):
    monkeypatch.delitem(generator.SECTIONS, "Pruner")
    with pytest.raises(ValueError, match="Pruner"):
        generator.format_page()
