"""The comments that start a document in CoNLL-U and similar files."""

import re
from collections.abc import Iterable
from pathlib import Path

from srl_syntax.common.files.compression import strip_compression_suffix

# `# newdoc id = a`, `# doc-name: a`, `# document_id = a` and the like; or `# newdoc` alone.
_MARKER = re.compile(
    r"#\s*(?:newdoc|(?:new[ _-]?)?doc(?:ument)?(?:[ _-]?(?:id|name|key))?\s*[=:]\s*(?P<name>.*))",
    re.IGNORECASE,
)


def find_document_name(comments: Iterable[str], path: Path, line_number: int) -> str | None:
    """Return the name of the document that one of `comments` starts, if any.

    A document without a name is called `FILE:LINE`, after `path` and `line_number`.
    """
    matches = [match for line in comments if (match := _MARKER.fullmatch(line.rstrip()))]
    if not matches:
        return None
    names = (match["name"] for match in matches if match["name"])
    return next(names, f"{strip_compression_suffix(path)}:{line_number}")
