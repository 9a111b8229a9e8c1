"""Hierarchical shrinkage (Agarwal, Tan, Ronen, Singh and Yu, 2022)."""

from attrs import evolve

from weakestlink._engine.passes import shrunk
from weakestlink.numerics import check_amount
from weakestlink.tree.tree import Tree, TreeOrFit, tree_of


def shrink(tree: TreeOrFit, strength: float) -> Tree:
    """Pull every value towards its ancestors', the more so below small nodes.

    The step from a parent's value to its child's is divided by `1 + strength / rows`, where `rows`
    is the parent's weight in rows of mean weight. Splits and stats stay, so this commutes with
    pruning.
    """
    tree = tree_of(tree)
    check_amount("strength", strength)
    if strength == 0 or tree.n_leaves == 1:
        return tree
    values = shrunk(tree.packed, tree.values, strength)
    return evolve(tree, root=evolve(tree.packed, values=values, labels=None))
