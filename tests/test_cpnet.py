import random
from collections import Counter
from itertools import permutations, product
from math import prod

import networkx as nx
import pytest

import rankagg as ra
from rankagg.cpnet import CPNet, ProbabilisticCPNet


def random_net(rng, sizes):
    """Tables and parents for variables 0, 1, ..., listed with children first."""
    parents = {
        v: [p for p in range(v + 1, len(sizes)) if rng.random() < 0.5] for v in range(len(sizes))
    }
    tables = {
        v: {
            c: rng.sample(range(size), size)
            for c in product(*(range(sizes[p]) for p in parents[v]))
        }
        for v, size in enumerate(sizes)
    }
    return tables, parents


def flip_graph(tables, parents, sizes):
    graph = nx.DiGraph()
    for a, b in permutations(product(*map(range, sizes)), 2):
        changed = [v for v in tables if a[v] != b[v]]
        order = tables[v := changed[0]][tuple(a[p] for p in parents[v])]
        if len(changed) == 1 and order.index(a[v]) < order.index(b[v]):
            graph.add_edge(a, b)
    return graph


@pytest.mark.parametrize("seed", range(12))
def test_a_net_agrees_with_enumeration(seed):
    sizes = [(2, 2, 2, 2, 2), (3, 2, 3), (2, 3, 2, 2)][seed % 3]
    tables, parents = random_net(random.Random(seed), sizes)
    net, graph = CPNet(tables, parents), flip_graph(tables, parents, sizes)
    assert set(net.preference_graph().edges) == set(graph.edges)
    assert [net.best()] == [o for o in graph if not graph.in_degree(o)]
    fixed = graph.subgraph(o for o in graph if o[1] == 0)
    assert [net.best({1: 0})] == [o for o in fixed if not fixed.in_degree(o)]
    distance = dict(nx.all_pairs_shortest_path_length(graph))
    for a, b in product(graph, repeat=2):
        chain = net.flips(a, b)
        if distance[a].get(b):
            assert (chain[0], chain[-1], len(chain)) == (a, b, distance[a][b] + 1)
            assert nx.is_path(graph, chain)
        else:
            assert chain is None and not net.dominates(a, b)


def test_the_other_tools_take_a_preference_graph():
    net = CPNet(*random_net(random.Random(0), (2, 2, 3)))
    best = ra.kemeny(graph := net.preference_graph())
    assert best.certificate.cost == 0 and best.winners == [net.best()]
    assert ra.tournament.schwartz_set(graph) == ra.tournament.PartialOrder(graph).maximal
    assert ra.tournament.schwartz_set(graph) == [net.best()]


@pytest.mark.parametrize("seed", range(12))
def test_a_probabilistic_net_agrees_with_enumeration(seed):
    rng, sizes, weights = random.Random(seed), (2, 2, 2 + seed % 2), [1, 2, 2.5]
    voters = [random_net(rng, sizes) for _ in weights]
    combined = ProbabilisticCPNet([CPNet(*voter) for voter in voters], weights)
    parents, rows = combined.parents, {}
    for v in range(3):
        assert set(parents[v]) == {p for _, own in voters for p in own[v]}
        for context in product(*(range(sizes[p]) for p in parents[v])):
            rows[v, context] = Counter()
            for (tables, own), weight in zip(voters, weights, strict=True):
                order = tables[v][tuple(context[parents[v].index(p)] for p in own[v])]
                rows[v, context][tuple(order)] += weight / sum(weights)
    nets, bests = {}, Counter()
    for orders in product(*rows.values()):
        drawn = dict(zip(rows, orders, strict=True))
        nets[orders] = prod(rows[row][order] for row, order in drawn.items())
        for o in product(*map(range, sizes)):
            if all(drawn[v, tuple(o[p] for p in parents[v])][0] == o[v] for v in range(3)):
                bests[o] += nets[orders]
    net, chance = combined.most_probable_net()
    assert chance == pytest.approx(max(nets.values()))
    assert chance == pytest.approx(nets[tuple(net.tables[v][context] for v, context in rows)])
    outcome, chance = combined.most_probable_best()
    assert chance == pytest.approx(max(bests.values())) and chance == pytest.approx(bests[outcome])


def test_long_chains_need_no_enumeration():
    parents = {v: [v - 1] for v in range(1, 60)}
    nets = [
        CPNet({0: [0, 1]} | {v: {k: [0, 1], 1 - k: [1, 0]} for v in parents}, parents)
        for k in (0, 1)
    ]
    assert ProbabilisticCPNet(nets, [3, 2]).most_probable_best() == (
        (0,) * 60,
        pytest.approx(0.6**59),
    )
    assert nets[0].dominates((0,) * 60, (0,) * 57 + (1, 0, 1))
    with pytest.raises(ra.TooLargeError):
        nets[0].preference_graph()


@pytest.mark.parametrize(
    ("tables", "parents", "message"),
    [
        ({"a": {0: [0, 1]}, "b": {0: [0, 1]}}, {"a": ["b"], "b": ["a"]}, "in a cycle"),
        ({"a": [0, 1]}, {"a": ["z"]}, "'z' has no table"),
        ({"a": [0, 0]}, {}, "twice"),
        ({"a": [0, 1], "b": {0: [0, 1]}}, {"b": ["a"]}, "needs a list"),
        ({"a": [0, 1], "b": {0: [0, 1], 1: [0, 2]}}, {"b": ["a"]}, "must order the values"),
        ({"a": [0], "b": {0: [0, 1], 7: [0, 1]}}, {"b": ["a"]}, "do not take"),
    ],
)
def test_faulty_nets_are_refused(tables, parents, message):
    with pytest.raises(ra.InputError, match=message):
        CPNet(tables, parents)
