"""Why does a heuristic work? Which components matter, by how much, and on which instances."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["InputError", "ablate", "analyse", "fanova", "fit", "run", "select"]

if TYPE_CHECKING:
    from heurlens.api.analyse import analyse
    from heurlens.api.importance import ablate, fanova, select
    from heurlens.api.regression import fit
    from heurlens.api.running import run
    from heurlens.design.errors import InputError
else:
    # Imported on first use, so that `import heurlens` and `heurlens --help` load no heavy library.
    _HOMES = {
        "InputError": "design.errors",
        "analyse": "api.analyse",
        "fit": "api.regression",
        "run": "api.running",
    }

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'heurlens' has no attribute '{name}'")
        return getattr(import_module(f"heurlens.{_HOMES.get(name, 'api.importance')}"), name)

    def __dir__() -> list[str]:
        return __all__
