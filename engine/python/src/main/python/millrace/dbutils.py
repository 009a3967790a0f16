"""The parts of Databricks' `dbutils` that pipelines use."""

import json
from typing import Any, NamedTuple

from millrace import calls
from millrace.errors import unsupported


class FileInfo(NamedTuple):
    path: str
    name: str
    size: int
    modificationTime: int  # noqa: N815

    def isDir(self) -> bool:  # noqa: N802
        return self.name.endswith("/")

    def isFile(self) -> bool:  # noqa: N802
        return not self.isDir()


class SecretMetadata(NamedTuple):
    key: str


class SecretScope(NamedTuple):
    name: str


class _Part:
    _prefix = "dbutils"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise unsupported(
            f"{self._prefix}.{name}",
            "Only dbutils.secrets and dbutils.fs.ls are. Take parameters from spark.conf.get.",
        )


class _Secrets(_Part):
    _prefix = "dbutils.secrets"

    def get(self, scope: str, key: str) -> str:
        return self.getBytes(scope, key).decode()

    def getBytes(self, scope: str, key: str) -> bytes:  # noqa: N802
        return bytes(calls.current().engine.secrets().read(scope, key))

    def listScopes(self) -> list[SecretScope]:  # noqa: N802
        return [SecretScope(name) for name in calls.current().engine.secrets().scopes()]

    def list(self, scope: str) -> list[SecretMetadata]:
        return [SecretMetadata(key) for key in calls.current().engine.secrets().keys(scope)]


class _Files(_Part):
    _prefix = "dbutils.fs"

    def ls(self, dir: str) -> list[FileInfo]:
        return [FileInfo(**entry) for entry in json.loads(calls.current().engine.list(dir))]


class _Library(_Part):
    _prefix = "dbutils.library"

    def restartPython(self) -> None:  # noqa: N802
        """Notebooks call this after %pip. Here every update has a new interpreter anyway."""


class DBUtils(_Part):
    secrets = _Secrets()
    fs = _Files()
    library = _Library()

    def __init__(self, spark: object = None) -> None:
        """Takes a session, as the original does, and needs none."""
