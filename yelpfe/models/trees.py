"""Decision trees as plain arrays, and the kernel that applies them. Neither needs scikit-learn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array, kernel

if TYPE_CHECKING:
    from sklearn.tree import DecisionTreeClassifier

# A node is 16 bytes, so a step down a tree touches one cache line.
NODE = np.dtype([("column", np.uint32), ("threshold", np.float32), ("left", np.int32), ("right", np.int32)])
ROWS_AT_A_TIME = 1024  # they stay in cache along with one tree


@dataclass(frozen=True, eq=False, repr=False)
class Forest:
    """A root or a child is the number of a node or, if it is negative, the complement of a row of `leaves`."""

    roots: Array
    nodes: Array
    leaves: Array  # each class's share; leaves that agree have one row between them

    @classmethod
    def of_tree(cls, fitted: "DecisionTreeClassifier", n_classes: int) -> Self:
        """From a tree whose classes are numbers below `n_classes`. It need not have met them all."""
        tree = fitted.tree_
        is_leaf = tree.children_left < 0
        number = np.where(is_leaf, ~(np.cumsum(is_leaf) - 1), np.cumsum(~is_leaf) - 1).astype(np.int32)
        nodes = np.empty(np.count_nonzero(~is_leaf), NODE)
        nodes["column"], nodes["threshold"] = tree.feature[~is_leaf], _rounded_down(tree.threshold[~is_leaf])
        nodes["left"], nodes["right"] = number[tree.children_left[~is_leaf]], number[tree.children_right[~is_leaf]]
        leaves = np.zeros((np.count_nonzero(is_leaf), n_classes))
        leaves[:, fitted.classes_] = tree.value[is_leaf, 0]
        return cls(number[:1].copy(), nodes, leaves)

    @classmethod
    def joined(cls, forests: Sequence[Self]) -> Self:
        leaves, leaf_rows = _distinct(np.concatenate([forest.leaves for forest in forests]))
        roots, nodes, n_nodes, n_leaves = [], [], 0, 0
        for forest in forests:
            # A negative number indexes from the end, where the leaves are laid out backwards.
            own_leaves = leaf_rows[n_leaves : n_leaves + len(forest.leaves)]
            renumbered = np.append(n_nodes + np.arange(len(forest.nodes)), ~own_leaves[::-1]).astype(np.int32)
            moved = forest.nodes.copy()
            moved["left"], moved["right"] = renumbered[moved["left"]], renumbered[moved["right"]]
            roots.append(renumbered[forest.roots])
            nodes.append(moved)
            n_nodes, n_leaves = n_nodes + len(moved), n_leaves + len(forest.leaves)
        return cls(np.concatenate(roots), np.concatenate(nodes), leaves)

    @classmethod
    def load(cls, arrays: Mapping[str, Array]) -> Self:
        return cls(arrays["roots"], arrays["nodes"], arrays["leaves"])

    def arrays(self) -> dict[str, Array]:
        return {"roots": self.roots, "nodes": self.nodes, "leaves": self.leaves}

    def probabilities(self, columns: Array) -> Array:
        """The mean of the trees' shares, for rows of finite numbers."""
        totals = np.zeros((len(columns), self.leaves.shape[1]))
        # Writable and contiguous wherever they came from, or Numba would compile the kernel again.
        roots, nodes, leaves = (np.require(array, requirements=("C", "W")) for array in self.arrays().values())
        _vote(roots, nodes, leaves, np.require(columns, np.float32, ("C", "W")), totals)
        return totals / len(self.roots)


def _rounded_down(thresholds: Array) -> Array:
    """scikit-learn asks whether a float32 is at most a float64. With these, two float32s give the same answer."""
    nearest = thresholds.astype(np.float32)
    return np.where(nearest > thresholds, np.nextafter(nearest, np.float32(-np.inf)), nearest)


def _distinct(rows: Array) -> tuple[Array, Array]:
    """The distinct rows, and where each row is among them. Arrow hashes them, where `np.unique` would sort."""
    as_bytes = pa.Array.from_buffers(pa.binary(rows[0].nbytes), len(rows), [None, pa.py_buffer(rows)])
    places = as_bytes.dictionary_encode().indices.to_numpy()
    distinct = np.empty((places.max() + 1, rows.shape[1]))
    distinct[places] = rows
    return distinct, places


@kernel
def _vote(roots: Array, nodes: Array, leaves: Array, columns: Array, totals: Array) -> None:
    """Many rows go down a tree a level at a time, without branches, so that their waits for memory overlap."""
    at, under_way = np.empty(ROWS_AT_A_TIME, np.int32), np.empty(ROWS_AT_A_TIME, np.uint32)
    for first in range(0, len(columns), ROWS_AT_A_TIME):
        block, sums = columns[first : first + ROWS_AT_A_TIME], totals[first : first + ROWS_AT_A_TIME]
        for root in roots:
            for row in range(len(block)):
                at[row], under_way[row] = root, row
            n_under_way = np.uint64(len(block) if root >= 0 else 0)
            while n_under_way:
                n_left = np.uint64(0)
                for i in range(n_under_way):
                    moving = under_way[i]
                    node = nodes[np.uint32(at[moving])]
                    goes_right = block[moving, node["column"]] > node["threshold"]
                    at[moving] = child = node["left"] + goes_right * (node["right"] - node["left"])
                    under_way[n_left] = moving
                    n_left += np.uint64(child >= 0)
                n_under_way = n_left
            for row in range(len(block)):
                leaf = np.uint32(~at[row])
                for label in range(leaves.shape[1]):
                    sums[row, label] += leaves[leaf, label]
