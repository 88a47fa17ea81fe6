"""`results.json`: a row for each run, seed and split."""

import json
from collections.abc import Iterable
from pathlib import Path

from srl_syntax.common.files.writing import write_atomically
from srl_syntax.errors import FileError
from srl_syntax.training.study.plan import Json, Run


class Results:
    """The rows of the results file at `path`, which need not exist yet."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._rows: dict[tuple[str, int, str], Json] = {}
        if path.exists():
            try:
                self._index_rows(json.loads(path.read_bytes())["runs"])
            except (ValueError, TypeError, KeyError) as error:
                raise FileError(path, None, f"not a study's results: {error!r}") from None

    def _index_rows(self, rows: Iterable[Json]) -> None:
        self._rows |= {(row["name"], row["seed"], row["split"]): row for row in rows}

    def add_rows(self, rows: Iterable[Json]) -> None:
        """Save `rows` to the file, replacing any row with the same run, seed and split."""
        self._index_rows(rows)
        with write_atomically(self.path) as file:
            lines = ",\n".join(json.dumps(row) for _, row in sorted(self._rows.items()))
            file.write(f'{{"runs": [\n{lines}\n]}}\n')

    def get_row(self, run: Run, seed: int, split: str) -> Json | None:
        """Return the row, or `None` if it is missing or the run's settings have changed since."""
        row = self._rows.get((run.name, seed, split), {})
        settings = row.get("config"), row.get("overrides"), row.get("data")
        return row if settings == (run.config, run.overrides, run.splits.get(split)) else None

    def get_rows(self, run: Run, split: str) -> list[Json]:
        """Return the row on `split` of each completed seed of `run`."""
        return [row for seed in run.seeds if (row := self.get_row(run, seed, split))]

    def is_complete(self, run: Run, seed: int) -> bool:
        """Return whether this seed of `run` has a current row for every split."""
        return all(self.get_row(run, seed, split) for split in run.splits)
