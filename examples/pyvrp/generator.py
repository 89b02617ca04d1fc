"""Random instances with 100 customers, in the style of Solomon's six classes."""

import numpy as np


def generate(name):
    """As in C205: C is clustered, R random and RC half of each; 1 has short routes, and 2 long ones."""
    random, layout = np.random.default_rng(list(name.encode())), name[:-3]
    clusters = random.uniform(10, 90, (8, 2))[random.integers(8, size=101)] + random.normal(0, 3, (101, 2))
    clustered = random.random((101, 1)) < {"C": 1, "RC": 0.5, "R": 0}[layout]
    places = np.where(clustered, clusters, random.uniform(0, 100, (101, 2))).round()
    day, capacity = (240, 200) if name[-3] == "1" else (1000, 1000)
    places[0] = 50  # the depot
    travel = np.hypot(*(places - 50).T)
    due = random.uniform(travel + 1, day - travel - 11).round()
    windows = np.c_[(due - day * random.uniform(0.05, 0.4)).clip(0).round(), due]
    demand, service = random.integers(1, 30, 101), np.full(101, 10)
    windows[0], demand[0], service[0] = (0, day), 0, 0
    nodes = {"node_coord": places, "demand": demand, "time_window": windows, "service_time": service}
    return nodes | {"capacity": capacity}
