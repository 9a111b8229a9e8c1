"""What a tree says about new rows."""

import numpy as np

from weakestlink.data.conforming import open_rows
from weakestlink.data.dataset import Dataset
from weakestlink.data.encoding import encode_columns
from weakestlink.data.tables import Table
from weakestlink.numerics import Array, Floats, Ints
from weakestlink.tree.routing import route_columns, route_dataset, route_matrix
from weakestlink.tree.tree import Tree, TreeOrFit, check_tree, tree_of


def predict(tree: TreeOrFit, table: Table) -> Array:
    """Each row's class, in the target's own type, or its number.

    Columns are matched by name, and only those that the tree asks about are needed.
    """
    tree = tree_of(tree)
    reached, values, labels = reach(tree, table), tree.packed.values, tree.labels
    predictions = tree.schema.target.predictions
    if len(reached) >= len(values):  # whichever is fewer, the nodes or the rows
        return predictions(values, labels).take(reached, axis=0)
    return predictions(values.take(reached, axis=0), None if labels is None else labels[reached])


def predict_proba(tree: TreeOrFit, table: Table) -> Floats:
    """Each row's probability of each class, in the order of the sorted classes."""
    tree = tree_of(tree)
    if tree.labels is None:
        raise ValueError(f"target {tree.schema.target.name!r} has no classes; use predict")
    return tree.packed.values.take(reach(tree, table), axis=0)


def apply(tree: TreeOrFit, table: Table) -> Ints:
    """Each row's leaf, numbered from 1 left to right, which is also the number of its rule."""
    tree = tree_of(tree)
    return tree.packed.leaf_numbers.take(reach(tree, table))


def reach(tree: Tree, table: Table) -> Ints:
    """The packed index of the leaf that each row of a table or a dataset reaches."""
    check_tree(tree)
    packed, schema = tree.packed, tree.schema
    if isinstance(table, Dataset) and table.schema.columns == schema.columns:
        return route_dataset(packed, table)
    if _is_encoded(table, tree):
        return route_matrix(packed, table)
    columns = open_rows(table, schema)
    return route_columns(
        packed, encode_columns(columns, schema, packed.used_columns), columns.n_rows
    )


def _is_encoded(table: Table, tree: Tree) -> bool:
    """Whether `table` is a plain array of numbers, none of which needs reading."""
    return (
        type(table) is np.ndarray
        and table.dtype.kind in "fiu"
        and table.shape[1:] == (len(tree.schema.columns),)
        and table.size > 0
        and tree.schema.takes_numbers
    )
