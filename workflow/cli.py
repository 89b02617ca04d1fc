"""The `heurlens` command."""

import typer

from heurlens.commands.analyse import analyse
from heurlens.commands.check import check
from heurlens.commands.init import init
from heurlens.commands.run import run
from heurlens.commands.solve import solve
from heurlens.messages import ending_in_a_message

app = typer.Typer(
    help="Why does a heuristic work? Which components matter, by how much, and on which instances.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(init)
app.command()(check)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(run)
app.command()(analyse)
app.command()(solve)


def main() -> None:
    with ending_in_a_message():
        app(prog_name="heurlens")
