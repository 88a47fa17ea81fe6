"""A study's plan: what to prepare, train and score, and what to conclude. See docs/study.md."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import field
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, ValidationError
from pydantic.dataclasses import dataclass

from srl_syntax.common.files.reading import read_text
from srl_syntax.errors import FileError, InputError
from srl_syntax.training.study.score_names import BREAKDOWN_GROUPS, get_breakdown, validate_score

Json = dict[str, Any]
# In a plan's texts, `{RUN - RUN, SPLIT}` is a difference in F1, and `{RUN / RUN}` a ratio of times.
QUOTED_CONTRAST = re.compile(r"\{([\w-]+)\s-\s([\w-]+),\s(\w+)\}")
QUOTED_TIME = re.compile(r"\{([\w-]+)\s/\s([\w-]+)\}")
_DEFAULT_SPLIT = "dev"
_MESSAGES = {"unexpected_keyword_argument": "unknown key", "missing": "required key is missing"}
_CONFIG = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


def _validate_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][\w-]*", name, re.ASCII):
        raise ValueError(f"a name may contain only letters, digits, - and _, got {name!r}")
    return name


Name = Annotated[str, AfterValidator(_validate_name)]
Score = Annotated[str, AfterValidator(validate_score)]
# NumPy's range of seeds.
Seed = Annotated[int, Field(strict=True, ge=0, lt=2**32)]


@dataclass(frozen=True, config=_CONFIG)
class RecordingStep:
    """RecordingStep the output of the `parser`, a config, on the `corpora` in the file `to`."""

    parser: Json
    corpora: list[str]
    to: str


@dataclass(frozen=True, config=_CONFIG)
class Step:
    """A prerequisite of runs: training the Jsonnet `config`, recording a parser, or parsing.

    Attributes:
        parse: The arguments of `srl-syntax parse`, starting with IN and OUT.
        needs: The names of the steps that must be done first.
    """

    name: Name
    config: str | None = None
    overrides: Json = field(default_factory=dict)
    record: RecordingStep | None = None
    parse: list[str] | None = None
    needs: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        has_action = [bool(self.config), bool(self.record), len(self.parse or ()) >= 2]
        if has_action.count(True) != 1:
            raise InputError(
                f"{self.name} needs either `config`, `record`, or `parse` with IN and OUT"
            )


@dataclass(frozen=True, config=_CONFIG)
class Run:
    """A call of a function of `lib/srl.libsonnet`, trained once for each seed.

    Attributes:
        splits: The file of each split that is scored.
        treebanks: For a split whose file has predicted syntax, the file with the gold syntax.
        gold_trees: The companion files of gold `dependencies` and `constituents`, if it has any.
        curves: The splits for which the pruners' coverage and reduction are counted.
        published: A paper's scores, each under `SECTION / COLUMN`.
        parser: The step that trains a parser of its trees, which is timed too.
    """

    name: Name
    arguments: Json
    splits: Annotated[dict[Name, str], Field(min_length=1)]
    function: str = "experiment"
    overrides: Json = field(default_factory=dict)
    treebanks: dict[str, str] = field(default_factory=dict)
    gold_trees: dict[Literal["dependencies", "constituents"], str] = field(default_factory=dict)
    curves: list[str] = field(default_factory=list)
    published: dict[str, int | float | str] = field(default_factory=dict)
    seeds: list[Seed] = field(default_factory=lambda: [1])
    needs: list[str] = field(default_factory=list)
    parser: str | None = None

    def __post_init__(self) -> None:
        if not self.seeds or len(set(self.seeds)) < len(self.seeds):
            raise InputError(f"seeds must be one or more distinct integers, got {self.seeds}")
        validate_names([*self.treebanks, *self.curves], self.splits, "split")

    @property
    def config(self) -> str:
        """The Jsonnet code of the run's training config, without its overrides."""
        call = ", ".join(f"{name}={json.dumps(value)}" for name, value in self.arguments.items())
        return f"(import 'lib/srl.libsonnet').{self.function}({call})"


@dataclass(frozen=True, config=_CONFIG)
class Contrast:
    """The hypothesis that the F1 of the runs `plus`, minus that of `minus`, exceeds `above`.

    Attributes:
        score: `given`, `found`, or a breakdown and its group, as in `distance/12+`.
        split: The split to compare on. By default the plan's.
    """

    plus: list[str]
    minus: list[str]
    above: float = 0.0
    score: Score = "given"
    split: str | None = None


@dataclass(frozen=True, config=_CONFIG)
class Claim:
    """A statement in `text` that holds if all of its `contrasts` hold."""

    text: str
    contrasts: Annotated[list[Contrast], Field(min_length=1)]


@dataclass(frozen=True, config=_CONFIG)
class Plot:
    """A line plot of F1. `lines` maps each line's label to one run name for each tick."""

    x_label: str
    ticks: list[str]
    lines: dict[str, list[str]]

    def __post_init__(self) -> None:
        for label, names in self.lines.items():
            if len(names) != len(self.ticks):
                raise InputError(
                    f"the line {label!r} has {len(names)} runs for {len(self.ticks)} ticks"
                )


@dataclass(frozen=True, config=_CONFIG)
class Column:
    """A table column that shows one `score` on one `split`, or on a sum such as `wsj+brown`."""

    title: str
    split: str
    score: Score = "given"


@dataclass(frozen=True, config=_CONFIG)
class Gains:
    """A plot of F1 gains over a `baseline` run. `runs` and `splits` hold (label, name) pairs."""

    baseline: str
    runs: list[tuple[str, str]]
    splits: list[tuple[str, str]]


@dataclass(frozen=True, config=_CONFIG)
class Section:
    """A table of `runs`: with `columns`, the groups of a `breakdown`, or the default columns."""

    title: str
    runs: list[str]
    text: str = ""
    columns: list[Column] = field(default_factory=list)
    breakdown: str | None = None
    plot: Plot | None = None
    claims: list[Claim] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.breakdown not in (None, *BREAKDOWN_GROUPS):
            choices = ", ".join(BREAKDOWN_GROUPS)
            raise InputError(f"breakdown must be one of {choices}, got {self.breakdown!r}")

    @property
    def contrasts(self) -> list[Contrast]:
        return [contrast for claim in self.claims for contrast in claim.contrasts]


@dataclass(frozen=True, config=_CONFIG)
class Plan:
    """What a study trains, and how its report is laid out.

    Attributes:
        split: The default split of claims, plots and breakdowns.
        groups: A regular expression that finds the group, such as the genre, in a document's name.
    """

    path: Path
    title: str
    runs: list[Run]
    text: str = ""
    split: str = _DEFAULT_SPLIT
    groups: str | None = None
    gains: Gains | None = None
    steps: list[Step] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._validate_jobs()
        self._validate_references()
        self._validate_groups()
        column_keys = {
            f"{section.title} / {column.title}"
            for section in self.sections
            for column in section.columns
        }
        validate_names(
            (key for run in self.runs for key in run.published), column_keys, "SECTION / COLUMN"
        )

    def _validate_jobs(self) -> None:
        names: list[str] = []
        jobs: list[Step | Run] = [*self.steps, *self.runs]
        for job in jobs:
            if job.name in names:
                raise InputError(f"the name {job.name} is used twice")
            validate_names(job.needs, names[: len(self.steps)], "earlier step")
            names.append(job.name)
        training_steps = [step.name for step in self.steps if step.config]
        validate_names(
            (run.parser for run in self.runs if run.parser), training_steps, "training step"
        )

    def _list_references(self) -> Iterator[tuple[Sequence[str], str | None]]:
        """Yield each group of run names in the report, with the split that all of them need."""
        for text in (self.text, *(section.text for section in self.sections)):
            yield from ((match.group(1, 2), match[3]) for match in QUOTED_CONTRAST.finditer(text))
            yield from ((match.groups(), None) for match in QUOTED_TIME.finditer(text))
        if self.gains:
            names = [self.gains.baseline, *(name for _, name in self.gains.runs)]
            yield names, None
            yield from (([self.gains.baseline], split) for _, split in self.gains.splits)
        for section in self.sections:
            yield section.runs, self.split if section.breakdown else None
            if section.plot:
                yield from ((names, self.split) for names in section.plot.lines.values())
            for contrast in section.contrasts:
                yield contrast.plus + contrast.minus, contrast.split or self.split

    def _validate_references(self) -> None:
        splits_by_run = {run.name: run.splits for run in self.runs}
        for names, split in self._list_references():
            validate_names(names, splits_by_run, "run")
            for name in names:
                if split is not None and split not in splits_by_run[name]:
                    choices = ", ".join(splits_by_run[name])
                    raise InputError(f"the run {name} has no split {split!r}, only {choices}")
        # A table may have empty cells, so it is enough that one run has the split.
        columns = (column for section in self.sections for column in section.columns)
        splits = [split for column in columns for split in column.split.split("+")]
        if self.split != _DEFAULT_SPLIT:
            splits.append(self.split)
        validate_names(splits, (split for run in self.runs for split in run.splits), "split")

    def _validate_groups(self) -> None:
        try:
            re.compile(self.groups or "")
        except re.error as error:
            raise InputError(f"groups is not a regular expression: {error}") from None
        for section in self.sections:
            scores = [column.score for column in section.columns]
            scores += [contrast.score for contrast in section.contrasts]
            if not self.groups and "document" in (section.breakdown, *map(get_breakdown, scores)):
                raise InputError(f"the section {section.title!r} uses `document`, so set `groups`")

    def evaluate_jsonnet(self, jsonnet: str) -> Json:
        """Evaluate `jsonnet`, with imports from beside or above the plan, or `training_config`."""
        return _evaluate_jsonnet(jsonnet, self.path)


def validate_names(names: Iterable[str], valid_names: Iterable[str], category: str) -> None:
    """Raise an `InputError` for the `names` not in `valid_names`. `category` is, say, "run"."""
    if unknown := sorted(set(names).difference(valid_names)):
        raise InputError(f"there is no {category} called {', '.join(unknown)}")


def _evaluate_jsonnet(jsonnet: str, path: Path) -> Any:
    import _jsonnet

    import_directories = ["training_config", str(path.resolve().parent.parent)]
    try:
        return json.loads(
            _jsonnet.evaluate_snippet(str(path), jsonnet, jpathdir=import_directories)
        )
    except RuntimeError as error:
        # The first two lines hold the message and its location.
        message = " ".join(str(error).splitlines()[:2])
        raise InputError(" ".join(message.split())) from None


def _describe_error(error: ValidationError) -> str:
    """Return the first of pydantic's errors as `runs[0].seeds: message`."""
    first = error.errors()[0]
    location = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in first["loc"])
    message = _MESSAGES.get(first["type"], f"{first['msg']}, got {first['input']!r:.60}")
    if first["type"] == "value_error":
        message = str(first["ctx"]["error"])
    return f"{location.removeprefix('.')}: {message}" if location else message


def read_plan(path: Path) -> Plan:
    """Evaluate the Jsonnet file at `path`. Raise a `FileError` that names any invalid key."""
    text = "".join(read_text(path))
    try:
        if not isinstance(fields := _evaluate_jsonnet(text, path), dict):
            raise InputError(f"a plan must be an object, got {fields!r:.60}")
        return TypeAdapter(Plan).validate_python(fields | {"path": path})
    except ValidationError as error:
        raise FileError(path, None, _describe_error(error)) from None
    except InputError as error:
        raise FileError(path, None, error) from None
