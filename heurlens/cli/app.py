"""The `heurlens` command."""

from typing import Annotated

import typer

from heurlens.cli.analyse import analyse
from heurlens.cli.check import check
from heurlens.cli.figure import figure
from heurlens.cli.init import init
from heurlens.cli.run import run
from heurlens.cli.solve import solve
from heurlens.messages import ending_in_a_message

app = typer.Typer(
    help="Why does a heuristic work? Which components matter, by how much, and on which instances.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(init)
for command in (check, run):  # these read their own arguments
    app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(command)
app.command()(analyse)
app.command()(figure)
app.command()(solve)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"heurlens {version('heurlens')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    with ending_in_a_message():
        app(prog_name="heurlens")
