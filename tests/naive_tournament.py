"""Tournament notions straight from their definitions, on a matrix of margins."""

from itertools import combinations, permutations

import numpy as np


def random_support(seed):
    """Up to 7 items, with ties and pairs that never met."""
    rng = np.random.default_rng(seed)
    n = int(rng.integers(1, 8))
    support = rng.integers(seed % 2, [3, 4, 30][seed % 3], (n, n)).astype(float)
    support += np.triu(rng.integers(0, 1 + seed % 4, (n, n)))
    np.fill_diagonal(support, 0)
    shuffle = rng.permutation(n)
    return support[shuffle][:, shuffle]


def subsets(n):
    return [set(s) for size in range(1, n + 1) for s in combinations(range(n), size)]


def smith(margin):
    everyone = set(range(len(margin)))
    return next(
        s for s in subsets(len(margin)) if all(margin[i, j] > 0 for i in s for j in everyone - s)
    )


def schwartz(margin):
    everyone = set(range(len(margin)))
    unbeaten = [
        s for s in subsets(len(margin)) if all(margin[i, j] >= 0 for i in s for j in everyone - s)
    ]
    return set().union(*(s for s in unbeaten if not any(t < s for t in unbeaten)))


def uncovered(margin, covering):
    n, beats = len(margin), margin > 0

    def covers(x, y):
        up = all(beats[z, y] for z in range(n) if beats[z, x])
        down = all(beats[x, z] for z in range(n) if beats[y, z])
        return beats[x, y] and {"gillies": up, "bordes": down, "mckelvey": up and down}[covering]

    return {y for y in range(n) if not any(covers(x, y) for x in range(n))}


def cycles(margin):
    """Every cycle, from its lowest item, and its weakest margin."""
    found = {}
    for members in map(sorted, subsets(len(margin))):
        for rest in permutations(members[1:]):
            loop = (members[0], *rest)
            if (weakest := min(margin[loop[k - 1], loop[k]] for k in range(len(loop)))) > 0:
                found[loop] = weakest
    return found


def least_feedback(margin):
    return min(
        sum(max(margin[b, a], 0) for a, b in combinations(order, 2))
        for order in permutations(range(len(margin)))
    )
