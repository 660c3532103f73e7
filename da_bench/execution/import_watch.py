"""Note the user's code that a worker really runs, however it is imported, and the data it reads."""

import os
import sys
from pathlib import Path
from traceback import walk_stack
from typing import Any

from da_bench.core import registry
from da_bench.execution import fingerprint

_NOT_READING_DATA = ("da_bench.execution.", "importlib.", "_frozen_importlib", "linecache")


class ImportWatch:
    """Sees each file that is executed in this process, from `start` on.

    Python raises the audit event "exec" for an import statement, `importlib`, `runpy` and `exec`
    alike, but only once for each module. So a worker serves a single plugin.
    """

    def __init__(self) -> None:
        self._checksums: dict[Path, str] = {}
        self._files: dict[str, Path] = {}
        self._own_package = ""
        self._read: dict[Path, str] = {}
        self._written: set[Path] = set()

    def start(self, plugin: str) -> None:
        """Watch for the user's files, and for those of the plugin's package if it is installed."""
        self._own_package = plugin.partition(".")[0]
        sys.addaudithook(self._on_event)

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "exec":
            self._note(getattr(arguments[0], "co_filename", ""))
        elif event == "import" and arguments[1]:  # only a compiled extension comes with its file
            self._note(arguments[1])
        elif event == "open" and not isinstance(arguments[0], int):
            self._note_data(Path(os.fsdecode(arguments[0])), arguments[2])

    def _note_data(self, path: Path, flags: int) -> None:
        """Note a file that the plugin reads from the working folder or from beside its code."""
        if (reader := self._calling_code()) is None:
            return
        path = path.absolute()
        if flags & (os.O_WRONLY | os.O_RDWR):
            self._written.add(path)  # a log or a cache, which is no input
        elif path not in self._read and not fingerprint.is_library_file(path) and path.is_file():
            folders = [folder for folder in (Path.cwd(), reader.parent) if folder.parents]
            if any(path.is_relative_to(folder) for folder in folders):
                self._read[path] = fingerprint.scan_anew(path).checksum

    def _calling_code(self) -> Path | None:
        """The user's file on whose behalf this runs; None if it is for this watch or an import."""
        opener = sys._getframe(3)  # past this function, `_note_data` and `_on_event`
        for frame, _ in walk_stack(opener):
            if str(frame.f_globals.get("__name__")).startswith(_NOT_READING_DATA):
                return None
            if (path := self._files.get(frame.f_code.co_filename)) in self._checksums:
                return path
        return None

    def _note(self, filename: str) -> None:
        if filename in self._files:
            return
        path = self._files[filename] = Path(filename).resolve()
        is_own = self._own_package in path.parts or not fingerprint.is_library_file(path)
        if is_own and path.is_file():
            self._checksums[path] = fingerprint.scan_anew(path).checksum

    def edited_meanwhile(self, method: str) -> list[Path]:
        """The files that were executed in another state than the job's checksum covers."""
        executed = self._checksums.keys() & fingerprint.covered_files(method)
        return [p for p in executed if self._checksums[p] != fingerprint.scan(p).checksum]

    def beyond_fingerprint(self, method: str) -> dict[str, str]:
        """The checksums of the uncovered files that ran, were looked up by name, or were read."""
        found = dict(self._checksums)
        modules = [registry.method_info(name).module for name in list(registry.looked_up)]
        modules += [name for path in found for name in fingerprint.imports_of("", path)]
        for path in fingerprint.reachable_modules(modules).values():
            found.setdefault(path, fingerprint.scan(path).checksum)
        found |= {path: self._read[path] for path in self._read.keys() - self._written}
        covered = fingerprint.covered_files(method)
        return {str(path): checksum for path, checksum in found.items() if path not in covered}
