"""Extraction of code examples from the documentation."""

import re
import shlex

from tests.support import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("studies/*/*.md")])


def extract_code_blocks(page, language):
    """Return the contents of the fenced `language` blocks of the Markdown file `page`."""
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def extract_commands(page):
    """Yield the argv of each `srl-syntax` or `allennlp` command, without redirections."""
    for block in extract_code_blocks(page, "bash"):
        for line in block.replace("\\\n", " ").splitlines():
            if line.startswith(("srl-syntax ", "allennlp ")):
                yield shlex.split(re.split(r" [<>|&]", line)[0], comments=True)


def write_example_files(page, directory):
    """Write each block of `page` that follows "save this as `NAME`" to `directory`."""
    pattern = r"[Ss]ave (?:this|it) as `(.*?)`[^`]*?(?:`[^`\n]+`[^`]*?)*?^```\w+\n(.*?)^```"
    for name, content in re.findall(pattern, page.read_text(), re.S | re.M):
        (directory / name).write_text(content)
