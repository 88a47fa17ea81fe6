"""Print pip's constraints for the oldest version of each library that users may have."""

import re
import tomllib
from pathlib import Path

if __name__ == "__main__":
    project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    for requirement in (*project["dependencies"], *extras["ray"], *extras["serve"]):
        print(re.sub(r"(\[.*\])?>=", "==", requirement))
