"""Checksums of the code that a job runs, so that an edit invalidates its own results and no more.

The imports that can be read from the source are followed before a job runs, and make up its `code`.
What else a plugin imports or reads is noted while it runs. That is kept in the record's `imported`,
together with the versions of the libraries that the plugin imports.
"""

import ast
import sys
import sysconfig
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from hashlib import file_digest, sha256
from importlib import import_module
from importlib.machinery import all_suffixes
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import NamedTuple

from da_bench.core import plugins
from da_bench.core.method import DAMethod
from da_bench.core.registry import method_info
from da_bench.evaluation.job import digest
from da_bench.execution.versions import installed_version

_HARNESS = "da_bench.evaluation.execute"
# These only re-export. To follow them for one name would tie a method to all the others.
_FACADES = ("da_bench", plugins.BUILT_IN)
#: A key of `imported` that starts with this names a library, and not a file.
_LIBRARY = "library "
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


class Import(NamedTuple):
    """`from module import name`, where dots lead a relative module. `import name` has no module."""

    module: str | None
    name: str


class SourceFile(NamedTuple):
    """A checksum that ignores comments, docstrings and layout, and the file's import statements."""

    checksum: str
    imports: tuple[Import, ...] = ()


#: What has been parsed, by a checksum of its bytes. Workers get this, so they need not parse again.
parsed: dict[bytes, SourceFile] = {}


@cache
def method_modules(method: str) -> Mapping[str, Path]:
    """The modules of da_bench and of the user that a method's jobs are known to depend on."""
    info = method_info(method)
    lineage = [cls.__module__ for cls in info.cls.__mro__ if issubclass(cls, DAMethod)]
    roots = [info.module, plugins.provider_of(info) or info.module, *lineage]
    return reachable_modules(roots, {name.partition(".")[0] for name in roots})


@cache
def fingerprint(method: str) -> str:
    """One checksum of those modules and of the harness."""
    modules = {**_harness_modules(), **method_modules(method)}
    # A plugin file's module is named after its bytes, comments included.
    names = {name: "" if name in plugins.files else name for name in modules}
    return digest(sorted((names[name], scan(path).checksum) for name, path in modules.items()))[:16]


def covered_files(method: str) -> set[Path]:
    """The files that `fingerprint` covers."""
    return {*_harness_modules().values(), *method_modules(method).values()}


@cache
def _harness_modules() -> Mapping[str, Path]:
    return reachable_modules([_HARNESS])


@cache
def plugin_libraries(method: str) -> Mapping[str, str]:
    """The versions of the libraries that a plugin's own code imports, as entries of `imported`.

    A plugin may only wrap a library's method, so an upgrade changes it as much as an edit does.
    """
    modules = method_modules(method)
    own = {name: path for name, path in modules.items() if name.partition(".")[0] != "da_bench"}
    found = {each.partition(".")[0] for name in own for each in imports_of(name, own[name])}
    libraries = found - modules.keys() - sys.stdlib_module_names - {"da_bench"}
    return {_LIBRARY + name: v for name in sorted(libraries) if (v := installed_version(name))}


def are_unchanged(imported: Mapping[str, str]) -> bool:
    """Whether all that a record lists as `imported` still has the same code, data or version."""
    return all(_present_state(key) == recorded for key, recorded in imported.items())


def _present_state(key: str) -> str:
    if key.startswith(_LIBRARY):
        return installed_version(key.removeprefix(_LIBRARY))
    return scan(Path(key)).checksum


def reachable_modules(roots: Iterable[str], packages: Collection[str] = ()) -> dict[str, Path]:
    """These modules and all that they import, but for installed libraries not in `packages`."""
    pending, seen, found = list(roots), set(), {}
    while pending:
        if (name := pending.pop()) in seen:
            continue
        seen.add(name)
        top = name.partition(".")[0]
        if top not in ("da_bench", *packages) and not _is_users_package(top):
            continue
        if (parent := name.rpartition(".")[0]) and parent not in _FACADES:
            pending.append(parent)
        if path := _locate(name).file:
            found[name] = path
            pending += imports_of(name, path)
    return found


def is_library_file(path: Path) -> bool:
    """Whether a file belongs to Python itself or to an installed package."""
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return installed or path.is_relative_to(_standard_library())


@cache
def _standard_library() -> Path:
    return Path(sysconfig.get_path("stdlib")).resolve()


@cache
def _is_users_package(name: str) -> bool:
    if name in sys.stdlib_module_names:
        return False
    file, folders = _locate(name)
    return any(not is_library_file(path) for path in ([file] if file else folders))


class _Location(NamedTuple):
    """A module's file, and the folders of its submodules. A namespace package has no file."""

    file: Path | None = None
    folders: tuple[Path, ...] = ()


@cache
def _locate(name: str) -> _Location:
    """Where a module is, found without running any of the user's code."""
    if name in plugins.files:
        return _Location(plugins.files[name].path)
    parent, _, last = name.rpartition(".")
    if parent and name not in (*_FACADES, "da_bench.conf"):
        return _locate_in(_locate(parent).folders, last)
    try:
        spec = find_spec(name)
    except (ImportError, ValueError):  # a module that was made at run time has no spec
        spec = None
    if spec is None:
        return _Location()
    file = Path(spec.origin).resolve() if spec.origin and spec.has_location else None
    return _Location(file, tuple(Path(f).resolve() for f in spec.submodule_search_locations or ()))


def _locate_in(folders: Iterable[Path], name: str) -> _Location:
    subfolders = tuple(folder / name for folder in folders if (folder / name).is_dir())
    candidates = [folder / "__init__.py" for folder in subfolders]
    candidates += [folder / f"{name}{suffix}" for folder in folders for suffix in all_suffixes()]
    return _Location(
        next((path.resolve() for path in candidates if path.is_file()), None), subfolders
    )


def imports_of(name: str, path: Path) -> Iterator[str]:
    """The names in a module's import statements; those that are no modules do no harm."""
    package = name if path.stem == "__init__" else name.rpartition(".")[0]
    for module, imported in scan(path).imports:
        if module is None:
            yield imported
        else:
            with suppress(ImportError):  # a relative import that leads out of the package
                yield _home_of(resolve_name(module, package), imported)


def _home_of(module: str, name: str) -> str:
    """The module that `from module import name` depends on."""
    submodule = f"{module}.{name}"
    if name == "*":
        return module
    if any(_locate(submodule)):
        return submodule
    if module not in _FACADES:
        return module
    return str(getattr(getattr(import_module(module), name, None), "__module__", "builtins"))


@cache
def scan(path: Path) -> SourceFile:
    """A file as this process first saw it."""
    shipped = [plugin.source for plugin in plugins.files.values() if plugin.path == path]
    return scan_source(shipped[0]) if shipped else scan_anew(path)


def scan_anew(path: Path) -> SourceFile:
    """A file as it is now. One that is not Python's is taken byte for byte."""
    try:
        if path.suffix == ".py":
            return scan_source(path.read_bytes())
        with path.open("rb") as file:
            return SourceFile(file_digest(file, sha256).hexdigest()[:16])
    except OSError:  # the empty checksum stands for a file that cannot be read
        return SourceFile("")


def scan_source(source: bytes) -> SourceFile:
    """The checksum and the imports of Python code; anything else is taken byte for byte."""
    key = sha256(source).digest()
    if key not in parsed:
        try:
            parsed[key] = _scan_tree(ast.parse(source))
        except (SyntaxError, ValueError):
            parsed[key] = SourceFile(key.hex()[:16])
    return parsed[key]


def _scan_tree(tree: ast.Module) -> SourceFile:
    imports = []
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            imports += [Import(None, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            imports += [Import(module, alias.name) for alias in node.names]
        elif isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
            del node.body[0]
    return SourceFile(sha256(ast.unparse(tree).encode()).hexdigest()[:16], tuple(imports))


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk`, but many times faster, because it does not enter expressions."""
    yield node
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, field, ()):
            yield from _statements(child)
