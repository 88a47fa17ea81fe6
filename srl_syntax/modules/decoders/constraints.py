"""Constraints on a predicate's roles (Punyakanok et al., 2008), and constrained path search."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from allennlp.common import FromParams

from srl_syntax.data import Argument
from srl_syntax.data.roles import ROLE_SEPARATOR, is_core_role

# The decoders do not run an exact search over a graph with more edges than this.
MAX_EDGES = 1000


class Edge(NamedTuple):
    """An edge of an acyclic graph. If `role` is set, it begins an argument at the word `start`."""

    source: Hashable
    target: Hashable
    score: float
    role: str | None = None
    start: int = 0


class Conflict(NamedTuple):
    """A violated constraint.

    To resolve it, remove one of the arguments at `indices`, or add an argument with
    `missing_role` that starts before the word index `start_limit`.
    """

    indices: tuple[int, ...]
    missing_role: str | None = None
    start_limit: float = float("inf")


class _Inequality(NamedTuple):
    """`sum(coefficients[i] * x[i]) <= upper_bound`, where `x[i]` is 1 if edge `i` is selected."""

    coefficients: dict[int, int]
    upper_bound: int


@dataclass(frozen=True)
class Constraints(FromParams):
    """Constraints on the arguments of one predicate. All default to off: gold data may break them.

    Attributes:
        unique_core: Each core (numbered) role occurs at most once.
        continuations: `C-X` requires an earlier `X`.
        references: `R-X` requires an `X`.
        sense_roles: Only the roles of the predicate's roleset or frame are scored.
    """

    unique_core: bool = False
    continuations: bool = False
    references: bool = False
    sense_roles: bool = False

    @property
    def has_pairwise_constraints(self) -> bool:
        """Whether any constraint between arguments is enabled."""
        return self.unique_core or self.continuations or self.references

    def _requires_earlier_base(self, role: str) -> bool:
        return self.continuations and role.startswith("C-") and role != "C-V"

    def _requires_base(self, role: str) -> bool:
        return self.references and role.startswith("R-")

    def find_conflict(self, arguments: Sequence[Argument]) -> Conflict | None:
        """Return the first violation of a constraint between `arguments`, or `None`."""
        if not self.has_pairwise_constraints:
            return None
        order = sorted(range(len(arguments)), key=lambda index: arguments[index].start)
        roles = [
            (index, role) for index in order for role in arguments[index].role.split(ROLE_SEPARATOR)
        ]
        first_index_by_role: dict[str, int] = {}
        for index, role in roles:
            first_index = first_index_by_role.setdefault(role, index)
            if first_index != index and self.unique_core and is_core_role(role):
                return Conflict((first_index, index))
        for index, role in roles:
            base_role = role[2:]
            base_index = first_index_by_role.get(base_role)
            if base_index is None and self._requires_base(role):
                return Conflict((index,), base_role)
            start = arguments[index].start
            has_earlier_base = base_index is not None and arguments[base_index].start < start
            if not has_earlier_base and self._requires_earlier_base(role):
                return Conflict((index,), base_role, start)
        return None

    def is_satisfied(self, arguments: Sequence[Argument]) -> bool:
        """Whether `arguments` satisfy all constraints between arguments."""
        return self.find_conflict(arguments) is None

    def remove_conflicts(self, arguments: Sequence[Argument]) -> list[Argument]:
        """Return `arguments` after greedily dropping the lowest-scoring one of each conflict."""
        remaining = list(arguments)
        while conflict := self.find_conflict(remaining):
            del remaining[min(conflict.indices, key=lambda index: remaining[index].score or 0)]
        return remaining

    def find_best_path(
        self, edges: Sequence[Edge], source: Hashable, sink: Hashable
    ) -> list[Edge] | None:
        """Find the best path from `source` to `sink` within the constraints, by an integer program.

        Returns:
            The path's edges, in the order of `edges`, or `None` if there is no such path.
        """
        from scipy.optimize import LinearConstraint, milp
        from scipy.sparse import coo_array

        # Flow conservation: one unit flows from `source` to `sink`.
        flows: defaultdict[Hashable, dict[int, int]] = defaultdict(dict, {source: {}, sink: {}})
        for index, edge in enumerate(edges):
            flows[edge.source][index] = 1
            flows[edge.target][index] = -1
        supply_by_node = {source: 1}
        supply_by_node[sink] = supply_by_node.get(sink, 0) - 1
        supplies = [supply_by_node.get(node, 0) for node in flows]

        inequalities = list(self._generate_inequalities(edges))
        rows = [*flows.values(), *(inequality.coefficients for inequality in inequalities)]
        entries = [
            (row_index, column_index, coefficient)
            for row_index, row in enumerate(rows)
            for column_index, coefficient in row.items()
        ]
        # The solver of scipy 1.13 takes only 32-bit indices.
        row_indices, column_indices, coefficients = np.array(entries, dtype=np.int32).T
        linear_constraint = LinearConstraint(
            coo_array((coefficients, (row_indices, column_indices)), shape=(len(rows), len(edges))),
            lb=supplies + [-np.inf] * len(inequalities),
            ub=supplies + [inequality.upper_bound for inequality in inequalities],
        )
        solution = milp(
            [-edge.score for edge in edges],
            integrality=1,
            bounds=(0, 1),
            constraints=linear_constraint,
            options={"mip_rel_gap": 0},
        ).x
        if solution is None:
            return None
        return [edge for edge, flow in zip(edges, solution, strict=True) if flow > 0.5]

    def _generate_inequalities(self, edges: Sequence[Edge]) -> Iterator[_Inequality]:
        """Yield the enabled constraints as linear inequalities over `edges`."""
        # For each role and start word, the indices of the edges that begin such an argument.
        indices_by_role: defaultdict[str, defaultdict[int, list[int]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for index, edge in enumerate(edges):
            if edge.role:
                for role in edge.role.split(ROLE_SEPARATOR):
                    indices_by_role[role][edge.start].append(index)
        for role, indices_by_start in indices_by_role.items():
            if self.unique_core and is_core_role(role):
                coefficients = {i: 1 for indices in indices_by_start.values() for i in indices}
                yield _Inequality(coefficients, 1)
            requires_earlier_base = self._requires_earlier_base(role)
            if not (requires_earlier_base or self._requires_base(role)):
                continue
            for start, indices in indices_by_start.items():
                coefficients = dict.fromkeys(indices, 1)
                for base_start, base_indices in indices_by_role.get(role[2:], {}).items():
                    if base_start < start or not requires_earlier_base:
                        coefficients.update(dict.fromkeys(base_indices, -1))
                yield _Inequality(coefficients, 0)
