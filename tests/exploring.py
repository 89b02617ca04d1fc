from heurlens.analysis.importance.exploration import explore_further
from heurlens.analysis.importance.fanova import fanova


def explore(runs, options, seed):
    return explore_further(runs, fanova(runs, options, seed), options, seed)
