"""Vehicle routing with time windows: serve every customer, in the least total distance."""

from heurlens.instances.problem import Problem
from heurlens.instances.vrptw.checker import check
from heurlens.instances.vrptw.files import read, recognises
from heurlens.instances.vrptw.generator import PER_ELEMENT, PER_INSTANCE, generate
from heurlens.instances.vrptw.instance import features, picture
from heurlens.instances.vrptw.solomon import write_solomon

PROBLEM = Problem(
    name="vrptw",
    per_instance=PER_INSTANCE,
    per_element=PER_ELEMENT,
    generate=generate,
    features=features,
    recognises=recognises,
    read=read,
    write=write_solomon,
    check=check,
    picture=picture,
    cost="the total distance, however many vehicles drive it",
    outcomes=lambda routes: {"vehicles": sum(map(bool, routes))},
)
