"""Writes runs.csv: real runs of a small simulated annealing for the travelling salesman problem.

It stands for any script of your own that leaves a row a run. It does not use heurlens.
"""

import csv
import math
import random
from pathlib import Path

INSTANCES = 40
SETTINGS = 20
MOVES_A_CITY = 100


def make_cities(count, clustered, rng):
    centres = [(rng.uniform(0, 1000), rng.uniform(0, 1000)) for _ in range(4 if clustered else count)]
    return [tuple(rng.gauss(x, 60) for x in centres[city % len(centres)]) for city in range(count)]


def first_tour(cities, start):
    if start == "random":
        return list(cities)
    tour, left = [cities[0]], list(cities[1:])
    while left:
        tour.append(min(left, key=lambda city: math.dist(city, tour[-1])))
        left.remove(tour[-1])
    return tour


def length(tour):
    return sum(map(math.dist, tour, tour[1:] + tour[:1], strict=True))


def neighbour(tour, move, rng):
    i, j = sorted(rng.sample(range(len(tour)), 2))
    if move == "2-opt":
        return tour[:i] + tour[i : j + 1][::-1] + tour[j + 1 :]
    if move == "insert":
        return tour[:i] + tour[i + 1 : j + 1] + [tour[i]] + tour[j + 1 :]
    return [*tour[:i], tour[j], *tour[i + 1 : j], tour[i], *tour[j + 1 :]]


def anneal(cities, start, move, temperature, rng):
    """The shortest tour found, and the move that found it. With no temperature, this is a descent."""
    tour = first_tour(cities, start)
    best, found_at = length(tour), 0
    current, moves = best, MOVES_A_CITY * len(cities)
    for step in range(moves):
        candidate = neighbour(tour, move, rng)
        allowance = rng.expovariate(1) * (temperature or 0) * (1 - step / moves)
        if (cost := length(candidate)) < current + allowance:
            tour, current = candidate, cost
        if current < best:
            best, found_at = current, step + 1
    return best, found_at


def runs():
    rng = random.Random(1)
    for number in range(INSTANCES):
        count, layout = rng.randint(20, 80), rng.choice(["uniform", "clustered"])
        cities = make_cities(count, layout == "clustered", rng)
        for _ in range(SETTINGS):
            start, move = rng.choice(["random", "nearest"]), rng.choice(["2-opt", "insert", "swap"])
            accept = rng.choice(["better", "anneal"])
            temperature = round(10 ** rng.uniform(0, 2.5), 2) if accept == "anneal" else None
            seed = rng.randrange(10**6)
            best, found_at = anneal(cities, start, move, temperature, random.Random(seed))
            instance = [f"tsp{number + 1:02}", count, layout]
            yield [*instance, start, move, accept, temperature, seed, round(best, 1), found_at]


if __name__ == "__main__":
    header = "instance cities layout start move accept temperature seed length best_at_move"
    with Path(__file__).with_name("runs.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(), *runs()])
