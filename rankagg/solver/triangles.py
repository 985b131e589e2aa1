"""Kernels of the triangle relaxation. `relaxation.py` holds their state, and explains it."""

import numpy as np

from rankagg.arrays import Array, Floats, Ints
from rankagg.jit import kernel

PAIR = np.dtype(
    [("i", "i4"), ("j", "i4"), ("margin", "f8"), ("x", "f8"), ("flow", "f8"), ("side", "f8")]
)
"""A variable for items i < j. `flow` sums its triangles' prices; `side` is its forced x, or 0."""

TRIANGLE = np.dtype([("ij", "u4"), ("jk", "u4"), ("ik", "u4"), ("price", "f8")], align=True)
"""The constraint -1 <= x_ij + x_jk - x_ik <= 1. The sign of `price` says which side binds."""

ONE = 8192
"""x = 1 in the table of 16-bit integers that separation scans."""

FORCED = 1e30
"""No step can bring a variable back from here."""


@kernel
def _clip(z: float) -> float:
    return min(max(z, -1.0), 1.0)


@kernel
def ascend(
    pairs: Array, triangles: Array, z: Floats, x: Floats, gamma: float, moves: int, sweeps: int
) -> float:
    """Take `moves` proximal steps of size `gamma`. Return the squared distance that x went."""
    for v, pair in enumerate(pairs):
        x[v] = pair["x"]
        z[v] = x[v] + gamma * (pair["margin"] - pair["flow"]) + FORCED * pair["side"]
    for triangle in triangles:
        triangle["price"] *= gamma
    for _ in range(moves):
        for _ in range(sweeps):
            for triangle in triangles:
                ij, jk, ik = triangle["ij"], triangle["jk"], triangle["ik"]
                pushed = triangle["price"] + 0.5 * (_clip(z[ij]) + _clip(z[jk]) - _clip(z[ik]))
                price = pushed - min(max(pushed, -0.5), 0.5)
                step = price - triangle["price"]
                triangle["price"] = price
                z[ij] -= step
                z[jk] -= step
                z[ik] += step
        for v in range(len(z)):
            moved = _clip(z[v])
            z[v] += moved - x[v]
            x[v] = moved
    for triangle in triangles:
        triangle["price"] /= gamma
    went = 0.0
    for v, pair in enumerate(pairs):
        went += (x[v] - pair["x"]) * (x[v] - pair["x"])
        pair["x"] = x[v]
    return went


@kernel
def appraise(pairs: Array, triangles: Array, flow: Floats) -> tuple[float, float, float]:
    """Sum the flows afresh from the prices.

    Returns the bound that they prove, less its worst rounding error; the cost of x; and the
    squared distance that the flows went.
    """
    for v in range(len(flow)):
        flow[v] = 0.0
    paid = 0.0
    for triangle in triangles:
        flow[triangle["ij"]] += triangle["price"]
        flow[triangle["jk"]] += triangle["price"]
        flow[triangle["ik"]] -= triangle["price"]
        paid += abs(triangle["price"])
    total = cost = went = 0.0
    for v, pair in enumerate(pairs):
        went += (flow[v] - pair["flow"]) * (flow[v] - pair["flow"])
        pair["flow"] = flow[v]
        kept, turned = max(-pair["margin"], 0.0), max(pair["margin"], 0.0)
        cost += (kept * (1 + pair["x"]) + turned * (1 - pair["x"])) / 2
        kept, turned = kept + flow[v] / 2, turned - flow[v] / 2
        total += kept if pair["side"] > 0 else turned if pair["side"] < 0 else min(kept, turned)
    rounding = 2.0**-52 * (len(triangles) + len(pairs)) * (abs(total) + paid)
    return total - paid / 2 - rounding, cost, went


@kernel
def prune(pairs: Array, triangles: Array, renamed: Ints) -> tuple[int, int]:
    """Move the pairs and triangles that still matter to the front, and count them."""
    priced = 0
    for triangle in triangles:
        if triangle["price"] != 0:
            renamed[triangle["ij"]] = renamed[triangle["jk"]] = renamed[triangle["ik"]] = 1
            triangles[priced] = triangle
            priced += 1
    active = 0
    for v, pair in enumerate(pairs):
        if renamed[v] or pair["x"] < 1 or pair["margin"] < 0 or pair["side"]:
            pairs[active] = pair
            renamed[v] = active
            active += 1
    for triangle in triangles[:priced]:
        triangle["ij"], triangle["jk"] = renamed[triangle["ij"]], renamed[triangle["jk"]]
        triangle["ik"] = renamed[triangle["ik"]]
    return active, priced


@kernel
def _worst_third(above: Ints, below: Ints, salt: int) -> tuple[int, int]:
    """The k with the largest above[k] - below[k], and that value. `salt` breaks ties."""
    best = np.int32(-(2**31))
    for k in range(len(above)):
        best = max(best, np.int32(np.int32(above[k] - below[k]) << 16 | np.int32(k ^ salt)))
    return int(best & 0xFFFF) ^ salt, int(best >> 16)


@kernel
def separate(
    pairs: Array,
    triangles: Array,
    counts: Ints,
    margin: Floats,
    items: Ints,
    table: Ints,
    slots: Ints,
    reach: Ints,
    known: Ints,
    work: int,
) -> int:
    """For each pair that points backward, even partly, add its most violated triangle.

    `counts` holds the number of pairs and of triangles in use, and a cursor: the scan resumes
    there, and stops after `work` steps or when the arrays are full. Returns the steps taken.
    """
    active, pooled, cursor = counts[0], counts[1], counts[2]
    for v, pair in enumerate(pairs[:active]):
        i, j = pair["i"], pair["j"]
        slots[i, j] = v
        if pair["x"] < 1:
            table[i, j] = int(pair["x"] * ONE)
            table[j, i] = -table[i, j]
            reach[j, 0], reach[i, 1] = max(reach[j, 0], j - i), max(reach[i, 1], j - i)
    for triangle in triangles[:pooled]:
        ij, k = pairs[triangle["ij"]], int(pairs[triangle["jk"]]["j"])
        key = int(ij["i"]) << 32 | int(ij["j"]) << 16 | k
        known[key % len(known)] = key
    painted, steps = active, 0
    for _ in range(painted):
        if steps > work or pooled == len(triangles) or active + 2 > len(pairs):
            break
        cursor += 1
        pair = pairs[cursor % painted]
        if pair["x"] == 1:
            continue
        i, j = int(pair["i"]), int(pair["j"])
        low, high = i - int(reach[i, 0]), j + int(reach[j, 1]) + 1
        k, lead = _worst_third(table[i, low:high], table[j, low:high], cursor * 40503 & 0xFFFF)
        steps += high - low + 100
        if lead - table[i, j] <= ONE + 2:
            continue
        k += low
        i, j, k = (k, i, j) if k < i else (i, k, j) if k < j else (i, j, k)
        key = i << 32 | j << 16 | k
        if known[key % len(known)] == key:  # A lossy set: a duplicate does no harm.
            continue
        known[key % len(known)] = key
        for a, b in ((i, j), (j, k), (i, k)):
            v = slots[a, b]
            if v >= active or pairs[v]["i"] != a or pairs[v]["j"] != b:
                new = pairs[active]
                new["i"], new["j"], new["margin"] = a, b, margin[items[a], items[b]]
                new["x"], new["flow"], new["side"] = 1.0, 0.0, 0.0
                slots[a, b] = active
                active += 1
        triangle = triangles[pooled]
        triangle["ij"], triangle["jk"], triangle["ik"] = slots[i, j], slots[j, k], slots[i, k]
        triangle["price"] = 0.0
        pooled += 1
    for pair in pairs[:painted]:
        table[pair["i"], pair["j"]], table[pair["j"], pair["i"]] = ONE, -ONE
    counts[0], counts[1], counts[2] = active, pooled, cursor
    return steps
