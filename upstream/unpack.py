"""Download the pinned AllenNLP wheels, unpack them and apply the patches.

`patches/compatibility` restores upstream's behaviour on current libraries and fixes its bugs.
`patches/integration` calls into `srl_syntax`, or speeds up importing. Each patch is a unified diff
under a paragraph that gives its reason, and they are applied in the order of their paths.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

import patch_ng

from upstream.omitted import OMITTED

UPSTREAM_DIRECTORY = Path(__file__).parent
PACKAGES = ("allennlp", "allennlp_models")
WHEELS_VARIABLE = "SRL_SYNTAX_WHEELS"
# A reason, and the paths that it applies to.
Change = tuple[str, list[str]]


class UnpackError(RuntimeError):
    """The wheels could not be fetched, or a patch does not apply."""


def unpack(
    destination: Path = UPSTREAM_DIRECTORY / "unpacked", compatibility_only: bool = False
) -> Path:
    """Make `destination` hold the patched packages, unless it is up to date already.

    The work happens in a sibling directory that is renamed last, so an interrupted build leaves
    the old packages or none. With `compatibility_only`, the integration patches are skipped, which
    gives the benchmarks' baseline.
    """
    patches = sorted(
        UPSTREAM_DIRECTORY.glob(f"patches/{'compatibility' if compatibility_only else '*'}/*.patch")
    )
    inputs = [UPSTREAM_DIRECTORY / "pins.txt", *sorted(UPSTREAM_DIRECTORY.glob("*.py")), *patches]
    stamp = hashlib.sha256(b"".join(path.read_bytes() for path in inputs)).hexdigest()
    stamp_file = destination / "STAMP"
    if stamp_file.is_file() and stamp_file.read_text() == stamp:
        return destination

    with tempfile.TemporaryDirectory(prefix=".unpacking-", dir=destination.parent) as temporary:
        wheels, tree = Path(temporary, "wheels"), Path(temporary, "tree")
        download_wheels(wheels)
        for wheel in wheels.glob("*.whl"):
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(tree)
        for patterns in OMITTED.values():
            for path in [path for pattern in patterns for path in tree.glob(pattern)]:
                if path.is_dir():
                    shutil.rmtree(path)
                else:
                    path.unlink()
        changes = [(f"Omitted. {reason}", patterns) for reason, patterns in OMITTED.items()]
        changes += apply_patches(tree, patches)
        for package in PACKAGES:
            metadata = next(tree.glob(f"{package}-*.dist-info"))
            shutil.copy(metadata / "LICENSE", tree / package)
            shutil.rmtree(metadata)
            (tree / package / "NOTICE").write_text(format_notice(package, changes), "utf-8")
        (tree / "STAMP").write_text(stamp)
        if destination.exists():
            destination.rename(Path(temporary, "old"))
        tree.rename(destination)
    return destination


def download_wheels(directory: Path) -> None:
    """Download the pinned wheels to `directory` with pip, which checks their hashes."""
    command = [sys.executable, "-m", "pip", "download", "--no-deps", "--require-hashes"]
    pins = UPSTREAM_DIRECTORY / "pins.txt"
    command += ["--only-binary", ":all:", "-r", str(pins), "-d", str(directory)]
    if wheel_directory := os.environ.get(WHEELS_VARIABLE):
        command += ["--no-index", "--find-links", wheel_directory]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        raise UnpackError(
            f"Could not fetch the wheels in upstream/pins.txt. For an offline build, set "
            f"{WHEELS_VARIABLE} to a directory that contains them.\n{result.stderr}"
        )


def apply_patches(tree: Path, patches: Sequence[Path]) -> list[Change]:
    """Patch the files under `tree`, and mark each as changed, which the licence requires."""
    changes = []
    for patch in patches:
        patch_set = patch_ng.fromfile(patch)
        if not (patch_set and patch_set.apply(root=tree)):
            raise UnpackError(f"{patch} does not apply: its lines and line numbers must be exact")
        reason = patch.read_text("utf-8").partition("\n\n")[0]
        changes.append((reason, [item.target.decode().removeprefix("b/") for item in patch_set]))
    for path in {path for _, paths in changes for path in paths}:
        with (tree / path).open("a", encoding="utf-8") as file:
            file.write("\n# Changed by srl-syntax: see NOTICE at the top of this package.\n")
    return changes


def format_notice(package: str, changes: Sequence[Change]) -> str:
    """List how the bundled copy of `package` differs from the published one."""
    paragraphs = [
        f"This is {package} 2.10.1, by the Allen Institute for Artificial Intelligence, under the\n"
        "Apache License 2.0 (see LICENSE). srl-syntax ships it with these changes:\n"
    ]
    for reason, paths in changes:
        if lines := [f"- {path}\n" for path in paths if path.startswith(f"{package}/")]:
            paragraphs.append(f"{reason}\n{''.join(lines)}")
    return "\n".join(paragraphs)
