"""The versions of the libraries behind a result."""

import platform
import sys
from contextlib import suppress
from functools import cache
from importlib import metadata

_distributions = cache(metadata.packages_distributions)


def library_versions() -> dict[str, str]:
    """The version of Python, and of every library that this process has imported."""
    names = {name.partition(".")[0] for name in list(sys.modules)} - sys.stdlib_module_names
    versions = {name: _version(name) for name in sorted(names) if not name.startswith("_")}
    return {"python": platform.python_version()} | {k: v for k, v in versions.items() if v}


@cache
def installed_version(module: str) -> str:
    """The version of the library that provides a module, without importing it; empty if none."""
    with suppress(metadata.PackageNotFoundError):  # a quick guess, since the search is slow
        return metadata.version(module)
    return " ".join(sorted({metadata.version(name) for name in _distributions().get(module, ())}))


@cache
def _version(module: str) -> str:
    declared = getattr(sys.modules.get(module), "__dict__", {}).get("__version__")
    try:
        return str(declared or metadata.version(module))
    except (metadata.PackageNotFoundError, ValueError):
        return ""
