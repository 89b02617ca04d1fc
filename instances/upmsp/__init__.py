"""Unrelated parallel machines with sequence-dependent setup times; the cost is the makespan."""

from heurlens.instances.problem import Problem
from heurlens.instances.upmsp.checker import check, picture
from heurlens.instances.upmsp.data import features
from heurlens.instances.upmsp.files import read, recognises, write
from heurlens.instances.upmsp.generator import PER_ELEMENT, PER_INSTANCE, generate

PROBLEM = Problem(
    name="upmsp",
    per_instance=PER_INSTANCE,
    per_element=PER_ELEMENT,
    generate=generate,
    features=features,
    recognises=recognises,
    read=read,
    write=write,
    check=check,
    picture=picture,
    cost="the makespan, the time at which the last machine finishes",
)
