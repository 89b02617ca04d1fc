"""Algorithm 2 of Corstjens et al. Its variables live in `Search.progress`, so that it can pause."""

from heurlens.solvers.ils.choices import survey
from heurlens.solvers.ils.schedule import restore, save
from heurlens.solvers.ils.state import NEVER, Search
from heurlens.solvers.ils.walk import walk
from heurlens.solvers.jit import entry, inlined


@entry
def advance(search: Search, moves: int) -> int:
    """Goes on for that many moves, or until no neighbourhood has one. Returns how many it made."""
    progress = search.progress
    if progress.found == NEVER:  # line 1 is a first round with no perturbation, and no best to beat
        restore(search, search.found)
        survey(search)
        progress.found = progress.makespan
    progress.moves_left = moves
    while progress.moves_left and progress.choices:
        if progress.forced:  # lines 6 to 8
            progress.forced -= walk(search, progress.forced)
            if not progress.forced:
                note_solution(search)
        elif progress.idle < search.rules.rna_max:  # line 9
            progress.idle += walk(search, search.rules.rna_max - progress.idle)
            if progress.makespan < progress.found:
                note_solution(search)
        else:
            keep_the_better(search)
            set_next_perturbation(search)
    return int(moves - progress.moves_left)


@inlined
def note_solution(search: Search) -> None:
    """Records the solution that the descent returns, unless it improves within `rna_max` moves."""
    save(search, search.found)
    search.progress.found, search.progress.idle = search.progress.makespan, 0


@inlined
def keep_the_better(search: Search) -> None:
    """Lines 10 to 17."""
    progress = search.progress
    if progress.found < progress.best:
        restore(search, search.found)
        save(search, search.best)
        progress.best, progress.i, progress.p = progress.found, 0, search.rules.p0
    else:
        restore(search, search.best)
        progress.i += 1
    survey(search)


@inlined
def set_next_perturbation(search: Search) -> None:
    """Lines 18 to 22. The paper prints line 18 as `i <= iter_max`; the authors' program has `>=`."""
    progress, rules = search.progress, search.rules
    if progress.i >= rules.iter_max:
        progress.i, progress.p = 0, progress.p + rules.p0
        if progress.p > rules.p0 * rules.p_max:
            progress.p = rules.p0
    progress.forced = progress.p
