"""Put rows into new roots."""

from weakestlink._engine.growing.buffers import NEW, Work
from weakestlink._engine.growing.partition import part_in_two
from weakestlink._engine.jit import kernel
from weakestlink.numerics import Array, Ints


@kernel
def plant(
    features: Array,
    shared: Array,
    bounds: Ints,
    roots: Ints,
    depth: int,
    seed: int,
    room: Array,
    work: Work,
) -> None:
    """Give each root its range of rows, and the store's sorted columns with those rows only."""
    moves, dropped = room[0], room[1]
    for tree in range(len(roots)):
        root, start, stop = work.slots[roots[tree]], bounds[tree], bounds[tree + 1]
        root["state"], root["start"], root["stop"] = NEW, start, stop
        root["depth"], root["seed"] = depth, seed
        for row in range(len(moves)):
            moves[row] = 1
        for rank in range(stop - start):
            moves[work.rows[start + rank]] = rank << 1
        for column in range(len(shared)):
            if features[column]["is_counted"]:
                continue
            own, every = work.entries[features[column]["place"], start:], shared[column]
            if stop - start < len(every):
                part_in_two(features[column], every, moves, own, dropped)
            else:
                for at in range(len(every)):
                    own[at] = every[at]
