"""Closing the gap on one part: solve the relaxation, dive for an order, then branch."""

from itertools import count

import numpy as np

from rankagg.solver.part import Part, Steps
from rankagg.solver.relaxation import Relaxation
import os

E = lambda k, d: float(os.environ.get(k, d))
DG, DP, DGR, DN, DS = E("DG", 3), E("DP", 0.5), E("DGR", 1.2), E("DN", 0.1), E("DS", 0.9)
BR, CONV, MINR = E("BR", 0), E("CONV", 0.2), E("MINR", 2)
STATS = {"nodes": 0, "steps": 0}


def relax(part: Part, rng: np.random.Generator) -> Steps[Relaxation]:
    """Solve the relaxation, and use it to improve the order, until neither gains any more."""
    root = Relaxation(part)
    while True:
        calm = 0
        for step in count(1):
            yield root.step()
            part.prove(root.bound)
            calm = calm + 1 if _has_converged(root, 0.1) else 0
            if calm or step % 8 == 0:
                yield from part.polish(root.rounded())
            if calm == 2 or step == 60:
                break
        before = part.cost
        yield from dive(root, rng)
        if part.cost == before and _has_converged(root, 0.1):
            return root


def dive(start: Relaxation, rng: np.random.Generator) -> Steps[None]:
    """Push x away from 0, ever harder, until it is an order.

    Where many orders are optimal, x is their blend and rounds badly. A gentle push makes each
    region choose one of them while the relaxation keeps the choices consistent.
    """
    node, part = start.copy(), start.part
    node.gamma = min(node.gamma, DG / node.scale)
    push = 0.05
    for _ in range(60):
        if not len(node.fractional):
            break
        pairs, nudge = node.pairs, DN * rng.standard_normal(len(node.items))
        pairs["x"] += push * (pairs["x"] + nudge[pairs["i"]] - nudge[pairs["j"]])
        if push < DP:
            push *= DGR
        else:
            node.gamma *= DS
        yield node.step(adapt=False)
    part.offer(node.rounded())
    yield from part.polish(node.rounded())


def branch(root: Relaxation, rng: np.random.Generator) -> Steps[None]:
    """Search depth first. Each node starts from its parent's prices."""
    part = root.part
    open_nodes = [(root.bound, root)]
    for visited in count(1):
        if not open_nodes:
            break
        part.prove(min(part.enough, *(bound for bound, _ in open_nodes)))
        bound, node = open_nodes.pop()
        STATS["nodes"] += 1
        for step in range(1, 100):
            if part.closes(bound):
                break
            yield node.step()
            STATS["steps"] += 1
            bound = max(bound, node.bound)
            if step >= MINR and _has_converged(node, CONV):
                break
        if part.closes(bound):
            continue
        if not len(node.fractional):
            part.offer(node.rounded())
        elif visited.bit_count() == 1:
            yield from dive(node, rng)
        open_nodes += [(bound, child) for child in _children(node)]
    part.prove(part.enough)


def _has_converged(node: Relaxation, share: float) -> bool:
    """Whether the relaxation has little left to give, next to the gap that remains."""
    return abs(node.estimate - node.bound) < share * (
        node.part.enough - node.part.unit - node.bound
    )


def _children(node: Relaxation) -> list[Relaxation]:
    """The node with one more pair forced each way, the likelier last."""
    pairs, triangles = node.pairs, node.triangles
    paid = np.abs(triangles["price"])
    load = sum(np.bincount(triangles[side], paid, len(pairs)) for side in ("ij", "jk", "ik"))
    frac = 1 - np.abs(pairs["x"])
    n = len(node.items)
    if BR == 0:
        score = (frac + 1e-6) * (load + 1e-6 * node.scale)
    elif BR == 1:
        score = frac + 1e-6
    elif BR == 2:
        w = np.bincount(pairs["i"], frac * load, n) + np.bincount(pairs["j"], frac * load, n)
        score = (frac + 1e-6) * (w[pairs["i"]] * w[pairs["j"]] + 1e-9)
    elif BR == 3:
        w = np.bincount(pairs["i"], frac, n) + np.bincount(pairs["j"], frac, n)
        score = (frac + 1e-6) * (w[pairs["i"]] * w[pairs["j"]] + 1e-9)
    elif BR == 4:
        w = np.bincount(pairs["i"], frac * load, n) + np.bincount(pairs["j"], frac * load, n)
        score = (frac + 1e-6) * (w[pairs["i"]] * w[pairs["j"]] * load**0.5 + 1e-9)
    choice = np.argmax(np.where(pairs["side"], 0, score))
    if pairs["side"][choice]:
        return [node]
    likelier = 1 if pairs["x"][choice] >= 0 else -1
    other = node.copy()
    node.pairs["side"][choice], other.pairs["side"][choice] = likelier, -likelier
    return [other, node]
