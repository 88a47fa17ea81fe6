"""Rendering the Jinja templates in a package's directory."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Environment


def render_template(package: str, name: str, /, **variables: object) -> str:
    """Render the template file `name` of `package`. Every variable is HTML-escaped."""
    return _get_environment(package).get_template(name).render(variables)


@cache
def _get_environment(package: str) -> "Environment":
    # Imported here because loading an archive imports every module of srl_syntax.
    from jinja2 import Environment, PackageLoader, StrictUndefined

    return Environment(
        loader=PackageLoader(package, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
