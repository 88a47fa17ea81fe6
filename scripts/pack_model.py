"""Make a small archive for distribution, with quantized weights and no owners or timestamps."""

import argparse
import gzip
import io
import json
import tarfile
from pathlib import Path

import torch

import srl_syntax
from srl_syntax.common.archival.assets import PRECISION_COSTS_KEY
from srl_syntax.common.archival.quantized_weights import quantize_state_dict
from srl_syntax.formats import read_corpus
from srl_syntax.modules.nn.hardware import has_fast_int8
from srl_syntax.scoring import score_corpora


def read_archive_files(archive: Path) -> dict[str, bytes]:
    """Return the contents of the files in `archive` by name, without lock files."""
    with tarfile.open(archive) as tar:
        pairs = ((member.name, tar.extractfile(member)) for member in tar)
        return {name: file.read() for name, file in pairs if file and not name.endswith(".lock")}


def write_archive(files: dict[str, bytes], archive: Path) -> None:
    """Write `files` to `archive` as a reproducible .tar.gz."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    archive.write_bytes(gzip.compress(buffer.getvalue(), mtime=0))


def measure_int8_f1_drop(archive: Path, corpora: list[Path]) -> float:
    """Return the largest drop in argument F1 from fp32 to int8 over `corpora`, in points."""
    if not has_fast_int8(torch.device("cpu")):
        raise SystemExit("int8 runs as fp32 on this CPU, so its cost cannot be measured here")
    fp32_predictor, int8_predictor = (
        srl_syntax.load(archive, precision=name) for name in ("fp32", "int8")
    )
    f1_drops = []
    for gold in (list(read_corpus(corpus)) for corpus in corpora):
        scores = [
            100 * score_corpora(gold, predictor.label(gold)).arguments.f1
            for predictor in (fp32_predictor, int8_predictor)
        ]
        print("fp32: {:.2f}, int8: {:.2f}".format(*scores))
        f1_drops.append(scores[0] - scores[1])
    return round(max(f1_drops), 2)


def main(source: Path, target: Path, dev: list[Path]) -> None:
    files = read_archive_files(source)
    state = torch.load(io.BytesIO(files["weights.th"]), map_location="cpu", weights_only=True)
    weights = io.BytesIO()
    torch.save(quantize_state_dict(state), weights)
    files["weights.th"] = weights.getvalue()
    write_archive(files, target)
    if dev:
        files[f"vocabulary/{PRECISION_COSTS_KEY}.json"] = json.dumps(
            {"int8": measure_int8_f1_drop(target, dev)}
        ).encode()
        write_archive(files, target)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    parser.add_argument("dev", type=Path, nargs="*", help="corpora for measuring int8's F1 drop")
    main(**vars(parser.parse_args()))
