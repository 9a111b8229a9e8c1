"""From slots in preorder to the node records of a packed tree."""

import math
from typing import Any

import numpy as np

from weakestlink._engine.growing.buffers import LEAF
from weakestlink._engine.jit import kernel, shared
from weakestlink.numerics import TOLERANCE, Array, Floats, Ints

_LARGEST = float(np.finfo(np.float64).max)


@kernel
def link(slots: Array, parents: Ints, hefts: Floats, rounded: bool, nodes: Array) -> int:
    """Fill in the nodes, from the last to the first. Gives the number of extreme thresholds."""
    n_extreme = 0
    for index in range(len(nodes) - 1, -1, -1):
        slot, node = slots[index], nodes[index]
        node["parent"] = parents[index] if slot["depth"] > slots[0]["depth"] else -1
        node["depth"], node["n_rows"] = slot["depth"] - slots[0]["depth"], slot["n_rows"]
        node["weight"], node["centre"] = slot["weight"], slot["centre"]
        if slot["state"] == LEAF:
            node["column"], node["reason"], node["end"] = -1, slot["reason"], index + 1
            slot["n_levels"] = 0
            continue
        child = missing = index + 1
        for place in range(slot["n_children"]):
            is_heavier = hefts[child] > hefts[missing] * (1 + TOLERANCE)
            if place == slot["missing"] or (slot["missing"] < 0 and is_heavier):
                missing = child
            child = nodes[child]["end"]
        node["column"], node["second"] = slot["column"], nodes[index + 1]["end"]
        node["missing"], node["end"] = missing, child
        if slot["n_levels"]:
            node["threshold"] = np.nan
        elif np.isnan(slot["above"]):
            node["threshold"] = np.inf
        else:
            node["threshold"] = cut_between(slot["below"], slot["above"], rounded)
            n_extreme += is_extreme(node["threshold"])
    return n_extreme


@kernel
def list_routes(
    x: Floats, rows: Array, slots: Array, nodes: Array, seen: Ints, keys: Ints, routes: Array
) -> int:
    """List the levels that each child of a Subsets split got, with keys that sort them."""
    count = 0
    for index in range(len(nodes)):
        node, first, has_gaps = nodes[index], count, False
        # Every level has usually been met after a few rows, so children are read in turns.
        done, reach, size = 0, 16, slots[index]["stop"] - slots[index]["start"]
        while done < size and count - first + has_gaps < slots[index]["n_levels"]:
            child = index + 1
            while child < node["end"]:
                start, stop = slots[child]["start"], slots[child]["stop"]
                for at in range(start + done, start + reach if start + reach < stop else stop):
                    value = x[node["column"], rows[at]]
                    has_gaps |= value != value
                    if value == value and seen[np.uintp(value)] <= index:
                        seen[np.uintp(value)] = index + 1
                        keys[count] = index << 32 | np.int64(value)
                        routes[count]["level"], routes[count]["child"] = value, child
                        count += 1
                child = nodes[child]["end"]
            done, reach = reach, 4 * reach
        node["first_route"], node["n_routes"] = first, count - first
    return count


@shared
def cut_between(below: float, above: float, rounded: bool) -> float:
    """The midpoint or, if `rounded`, the number of fewest digits in the gap's middle half."""
    if below == -np.inf and above == np.inf:
        return 0.0
    if above == np.inf:  # a gap about as wide as its finite end is large stands in
        above = below + 2 * (abs(below) if abs(below) > 1 else 1.0)
        above = above if above < _LARGEST else _LARGEST
    elif below == -np.inf:
        below = above - 2 * (abs(above) if abs(above) > 1 else 1.0)
        below = below if below > -_LARGEST else -_LARGEST
    middle = below / 2 + above / 2
    if rounded and middle > below:
        reach = (above / 4 - below / 4) * (1 + 1e-9)
        if abs(middle) <= reach and below < 0:
            return 0.0
        # The middle half holds at most one multiple of a step wider than the gap, so coarser
        # steps need not be tried.
        exponent = math.floor(math.log10(abs(middle) if abs(middle) < 99 * reach else 99 * reach))
        for _ in range(4 if reach > 1e-300 else 0):
            power = math.pow(10.0, abs(exponent))
            count = np.ceil((middle / power if exponent > 0 else middle * power) - 0.5 - 1e-9)
            cut = count * power if exponent > 0 else count / power
            if abs(cut - middle) <= reach and below < cut and cut <= above:
                return float(cut)
            exponent -= 1
    return middle if middle > below else above


@shared
def is_extreme(cut: Any) -> Any:
    """Whether a cut may need `shortened`: float64 holds powers of ten exactly up to the 22nd."""
    return (cut != 0) & ((abs(cut) > 1e22) | (abs(cut) < 1e-7))
