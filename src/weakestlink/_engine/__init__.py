"""Compiled loops and their buffers. They know arrays, and nothing of trees, tables or tasks.

`growth/definition.py` says what `growing/` computes, and `growing/loop.py` is where to start here.

kernel     A compiled function that Python calls. It cannot allocate, so it is handed its buffers.
routine    A compiled function that only kernels call.
sums       What rows add up to: class weights, or a weight and weighted statistics.
slot       The record of a node in growth. A subtree owns a range of slots, and one of positions.
entry      One row in a sorted column: `rank in its node << 1 | starts a new value`.
bin        The sums of the rows that share a value, in a column that is counted and not sorted.
level      A value of a category. Gaps, the missing values, come last and count as one.
group      What a search moves between sides: a level, or the pool of those that chance explains.
candidate  A way to part a node in two, held as the sums of its first side.
tag        A number that says which candidate is meant: its column, and its position there.
block      Candidates that wait to be scored in one vectorised call of the criterion.
contender  The best candidate of a node, or of one of its columns.
bounds     In monotone growth, the least and the greatest value that a subtree may have.
job        One thread's settings, with the state of the node that it has in hand.
"""
