"""Fingerprints of files, and the files that are no part of a solver."""

import hashlib
import re
from collections.abc import Container, Iterable
from pathlib import Path

_TOOLS_OWN = re.compile(
    r"\.(git|hg|svn|jj|gitignore|gitattributes)"
    r"|__pycache__|\.(snakemake|mypy_cache|pytest_cache|ruff_cache|ipynb_checkpoints|idea|vscode)"
    r"|\.DS_Store|\.Rhistory|\.nfs[0-9a-f]+|\..*\.sw[a-p]|.*(~|\.bak|\.orig)|\.#.*|#.*#|\.~lock\..*"
)


def digest_files(paths: Iterable[Path]) -> str:
    """A hash of the files' content, wherever they lie. A folder stands for the files under it."""
    digest = hashlib.sha256()
    for path in paths:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if "__pycache__" not in file.parts and file.is_file():
                with file.open("rb") as content:
                    digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()[:20]


def is_tools_own(name: str) -> bool:
    """Whether version control, Python, Snakemake or an editor keeps this file or folder for itself."""
    return bool(_TOOLS_OWN.fullmatch(name))


def is_results_folder(path: str, names: Container[str]) -> bool:
    """Whether a study or `heurlens analyse` wrote the folder, which has these entries."""
    return (
        ".work" in names
        or ".heurlens.json" in names
        or ("store" in names and Path(path, "store/FORMAT").exists())
    )
