"""The operators in plain Python, on lists of routes, with nothing incremental."""

import math
from itertools import pairwise

MISSING = 9999


def distance(instance, a, b):
    (ax, ay), (bx, by) = instance.coordinates[a].tolist(), instance.coordinates[b].tolist()
    return math.sqrt((ax - bx) * (ax - bx) + (ay - by) * (ay - by))


def length(instance, route):
    return sum(distance(instance, a, b) for a, b in pairwise([0, *route, 0]))


def departures(instance, route):
    """From each customer and at last from the depot; None if the route is late."""
    times = [instance.ready[0]]
    for a, b in pairwise([0, *route, 0]):
        start = max(times[-1] + distance(instance, a, b), instance.ready[b])
        if start > instance.due[b]:
            return None
        times.append(start + instance.service[b])
    return times[1:]


def detour(instance, before, customer, after):
    there, back = distance(instance, before, customer), distance(instance, customer, after)
    return there + back - distance(instance, before, after)


def cheapest(instance, route, customer):
    """The added distance and the position."""
    if sum(instance.demand[[*route, customer]]) > instance.capacity:
        return math.inf, None
    options = [
        (detour(instance, before, customer, after), position)
        for position, (before, after) in enumerate(pairwise([0, *route, 0]))
        if departures(instance, [*route[:position], customer, *route[position:]])
    ]
    return min(options, default=(math.inf, None))


def unserved(instance, routes):
    return sorted(set(range(1, instance.customers + 1)).difference(*routes))


def repair(instance, routes, operator, rule, noise=0, rng=None):
    routes = [list(route) for route in routes]
    costs = {
        customer: [
            cheapest(instance, route, customer)[0] + (rng.uniform(-noise, noise) if noise else 0)
            for route in routes
        ]
        for customer in unserved(instance, routes)
    }
    while choices := list(filter(None, (_rank(routes, costs, each, operator, rule) for each in costs))):
        *_, customer, index = min(choices)
        routes[index].insert(cheapest(instance, routes[index], customer)[1], customer)
        del costs[customer]
        for other in costs:
            costs[other][index] = cheapest(instance, routes[index], other)[0]
    return routes


def _rank(routes, costs, customer, operator, rule):
    empty = [index for index, route in enumerate(routes) if not route]
    hidden = empty[1:] if (operator, rule) == ("Regret2", "isolated_first") else []
    fits = sorted(
        (c, index) for index, c in enumerate(costs[customer]) if c < math.inf and index not in hidden
    )
    if not fits:
        return None
    (best, index), (second, _) = [*fits, (MISSING, None)][:2]
    return (best - second if operator == "Regret2" else 0), best, customer, index


def ranking(instance, routes):
    savings = {
        customer: detour(instance, before, customer, after)
        for route in routes
        for before, customer, after in zip([0, *route], route, [*route[1:], 0], strict=False)
    }
    return sorted(savings, key=lambda customer: (-savings[customer], customer))


def removed(instance, routes, operator, count, determinism, rng):
    served = sorted(customer for route in routes for customer in route)
    if operator == "Random":
        return set(rng.sample(served, count))
    if operator == "Worst":
        ranked, taken = ranking(instance, routes), set()
        while len(taken) < count:
            taken.add(ranked[int(rng.random() ** determinism * len(ranked))])
        return taken
    taken = [rng.choice(served)]
    while len(taken) < count:
        origin = rng.choice(taken)
        near = sorted(set(served) - set(taken), key=lambda other: (distance(instance, origin, other), other))
        taken.append(near[int(rng.random() ** determinism * len(near))])
    return set(taken)
