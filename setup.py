"""Build srl_syntax together with a patched copy of AllenNLP (see docs/architecture.md)."""

import sys
from pathlib import Path

from setuptools import find_namespace_packages, find_packages, setup

sys.path.insert(0, str(Path(__file__).parent))

from upstream.unpack import PACKAGES, unpack

unpack()
UNPACKED = "upstream/unpacked"
# What `srl-syntax init` copies out.
STARTER = {f"srl_syntax._starter.{folder}": folder for folder in ("training_config", "fixtures")}

setup(
    packages=[
        *find_packages(include=["srl_syntax", "srl_syntax.*"]),
        *find_namespace_packages(UNPACKED, exclude=["*__pycache__"]),
        *STARTER,
        "srl_syntax._starter.training_config.explicit",
        "srl_syntax._starter.training_config.lib",
        "srl_syntax._starter.training_config.plans",
    ],
    package_dir={
        "srl_syntax": "srl_syntax",
        **{package: f"{UNPACKED}/{package}" for package in PACKAGES},
        **STARTER,
    },
    package_data={"": ["*"]},
    include_package_data=False,
)
