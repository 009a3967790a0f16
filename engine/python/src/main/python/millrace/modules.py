"""Packs the modules that a pipeline imports from beside its sources, for UDFs to import on executors."""

import ast
import contextlib
import hashlib
import importlib.machinery
import os
import sys
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

PREFIX = "millrace-modules-"


def pack(codes: Iterable[str], folders: list[str], into: Path) -> Path | None:
    """Call it before the folders are on sys.path. The archive is named by its content, as Spark keeps every file."""
    found: dict[str, bytes] = {}
    waiting = {name for code in codes for name in _imports(code)}
    seen: set[str] = set()
    while waiting:
        name = waiting.pop()
        seen.add(name)
        if name in sys.stdlib_module_names or importlib.machinery.PathFinder.find_spec(name):
            continue
        for folder in map(Path, folders):
            files = [folder / f"{name}.py", *sorted((folder / name).rglob("*.py"))]
            for file in filter(Path.is_file, files):
                content = found.setdefault(file.relative_to(folder).as_posix(), file.read_bytes())
                waiting |= set(_imports(content)) - seen
    if not found:
        return None
    # Python imports from a folder of an archive only if the folder has an entry.
    entries = {f"{parent}/": b"" for name in found for parent in Path(name).parents[:-1]} | found
    archive = into / f"{PREFIX}{hashlib.sha256(repr(sorted(entries.items())).encode()).hexdigest()[:16]}.zip"
    into.mkdir(exist_ok=True)
    draft = archive.with_suffix(f".{os.getpid()}")
    with zipfile.ZipFile(draft, "w") as out:
        for name, content in sorted(entries.items()):
            out.writestr(zipfile.ZipInfo(name), content)
    return draft.replace(archive)


def _imports(code: str | bytes) -> Iterator[str]:
    # Running the file reports its syntax error, with its place.
    with contextlib.suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        for node in ast.walk(ast.parse(code)):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]


def forget_older() -> None:
    """In a worker that an earlier update has used: drops the modules of every archive but the latest."""
    for archive in [entry for entry in sys.path if PREFIX in entry][1:]:
        sys.path.remove(archive)
        for name, module in list(sys.modules.items()):
            spec = getattr(module, "__spec__", None)
            if spec and archive in f"{spec.origin} {spec.submodule_search_locations}":
                del sys.modules[name]
