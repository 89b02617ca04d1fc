"""The inner loop: random moves, one after another."""

from heurlens.solvers.ils.choices import draw_main, draw_slot, survey
from heurlens.solvers.ils.intrinsics import at
from heurlens.solvers.ils.moves import shift, swap, switch, task_move
from heurlens.solvers.ils.state import SHIFT, SWITCH, TASK_MOVE, UNLIMITED, Search
from heurlens.solvers.jit import inlined, kernel


@kernel
def walk(search: Search, moves: int) -> int:
    """Tries that many moves, and returns how many it tried.

    A perturbation makes every move. A descent makes those that do not raise the makespan, and stops at one
    that lowers it. Both stop when the budget ends or no neighbourhood has a move.
    """
    moves = min(moves, search.progress.moves_left)
    limit = UNLIMITED if search.progress.forced else search.progress.makespan
    # Passing the policy as a constant compiles a separate loop for each.
    left = _loop(search, moves, limit, True) if search.rules.intensify else _loop(search, moves, limit, False)
    search.progress.moves_left -= moves - left
    return moves - left


@inlined
def _loop(search: Search, left: int, limit: int, intensify: bool) -> int:
    upcoming = draw_main(search)
    while left:
        left -= 1
        # The branch on the neighbourhood is unpredictable; drawing a move ahead resolves it sooner.
        neighbourhood, number, bits = upcoming
        upcoming = draw_main(search)
        main = at(search.machines, number)
        slot, bits = draw_slot(main, bits)
        if neighbourhood == SHIFT:
            survey_due = shift(search, main, slot, bits, limit, intensify)
        elif neighbourhood == SWITCH:
            survey_due = switch(search, main, slot, bits, limit, intensify)
        elif neighbourhood == TASK_MOVE:
            survey_due = task_move(search, main, slot, bits, limit, intensify)
        else:
            survey_due = swap(search, main, slot, bits, limit, intensify)
        if survey_due:
            survey(search)
            if not search.progress.choices or search.progress.makespan < limit < UNLIMITED:
                break
            upcoming = draw_main(search)
    return left
