"""Where a study is kept: the output folder, Optuna's storage and MLflow's store."""

import importlib.util
import logging
import os
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

import optuna
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from optuna.exceptions import StorageInternalError
from optuna.storages import RDBStorage
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from encoders.errors import InputError, UsageError
from tune.passwords import guard
from tune.storage.databases import create_database, is_damaged, point_artifacts_at, sqlite_url
from tune.storage.locks import FileLocks, Locks, PostgresLocks

# They log the errors that they also raise, with tracebacks and addresses.
logging.getLogger("mlflow").setLevel(logging.CRITICAL)
logging.getLogger("urllib3").setLevel(logging.CRITICAL)
optuna.logging.set_verbosity(optuna.logging.CRITICAL)


@dataclass(frozen=True)
class Places:
    """The addresses alone, which can be handed to a worker. Both may hold a password."""

    out: Path
    storage: str | None = field(default=None, repr=False)
    tracking_uri: str | None = field(default=None, repr=False)

    @classmethod
    def resolve(cls, out: Path, storage: str | None = None) -> Self:
        tracking_uri = os.environ.get("MLFLOW_TRACKING_URI") or None
        guard(tracking_uri or "", "MLFLOW_TRACKING_URI")
        if storage:
            guard(storage, "--storage")
            _postgres_url(storage)
        return cls(out.expanduser().resolve(), storage, tracking_uri)

    @property
    def mlflow_database(self) -> Path:
        return self.out / "mlflow.db"

    @property
    def optuna_database(self) -> Path:
        return self.out / "optuna.db"

    @property
    def artifacts(self) -> Path:
        return self.out / "artifacts"

    @property
    def mlflow_uri(self) -> str:
        return self.tracking_uri or sqlite_url(self.mlflow_database)

    @property
    def has_mlflow_server(self) -> bool:
        return self.mlflow_uri.startswith(("http:", "https:", "databricks"))

    def require_mlflow_store(self) -> None:
        if not self.tracking_uri and not self.mlflow_database.exists():
            raise InputError(f"{self.out} holds no study; run one, or name its folder with --out")


class Stores:
    """Connections, each opened, and its database created, on first use."""

    def __init__(self, places: Places) -> None:
        self.places = places

    @cached_property
    def locks(self) -> Locks:
        if self.places.storage:
            return PostgresLocks(_postgres_url(self.places.storage))
        return FileLocks(self.places.out / "locks")

    @cached_property
    def optuna(self) -> RDBStorage:
        if not self.places.storage:
            path = self.places.optuna_database
            create_database(path, RDBStorage)
            return RDBStorage(sqlite_url(path))
        url = _postgres_url(self.places.storage).render_as_string(hide_password=False)
        with self.locks.hold("tables", wait=True):
            return RDBStorage(url, engine_kwargs={"pool_pre_ping": True})

    @cached_property
    def storage_id(self) -> str:
        """Tells this Optuna storage from others that log to the same MLflow, by any address."""
        with self.locks.hold("storage id", wait=True):
            registry = optuna.create_study(
                storage=self.optuna, study_name="groovetree", load_if_exists=True
            )
            if "storage_id" not in registry.user_attrs:
                registry.set_user_attr("storage_id", uuid.uuid4().hex)
            return registry.user_attrs["storage_id"]

    @cached_property
    def mlflow(self) -> MlflowClient:
        if self.places.tracking_uri:
            return MlflowClient(self.places.tracking_uri)
        create_database(self.places.mlflow_database, MlflowClient)
        # This comes first, since MLflow would try a damaged database again for 100 s.
        point_artifacts_at(self.places.mlflow_database, self.places.artifacts)
        return MlflowClient(self.places.mlflow_uri)


@contextmanager
def store_errors(places: Places) -> Iterator[None]:
    """Turn a damaged database, a full disk or an unreachable server into one line."""
    try:
        yield
    except (
        OSError,
        sqlite3.Error,
        SQLAlchemyError,
        StorageInternalError,
        MlflowException,
    ) as error:
        losses = {
            places.mlflow_database: "Its runs are then lost, but models/ and reports/ stay usable",
            places.optuna_database: "Its reports and models stay, but studies start over",
        }
        for database, loss in losses.items():
            if is_damaged(database):
                raise InputError(
                    f"{database} is damaged; restore it from a backup, or move it away and run "
                    f"the study again. {loss}"
                ) from None
        if "Invalid Host header" in str(error):
            host = urlsplit(places.mlflow_uri).netloc.rpartition("@")[2]
            raise InputError(
                f"the MLflow server does not answer to {host}; start it with --allowed-hosts {host}"
            ) from None
        cause = error.__cause__ if isinstance(error, StorageInternalError) else error
        reason = " ".join(str(getattr(cause, "orig", cause)).split("[SQL")[0].split())[:400]
        raise InputError(
            f"could not read or write the study's store ({reason}); check the disk's free space, "
            "--out, --storage and MLFLOW_TRACKING_URI, then run the same command to go on"
        ) from None


def _postgres_url(storage: str) -> URL:
    try:
        url = make_url(storage)
    except ArgumentError, ValueError:
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
        raise UsageError("--storage takes postgresql://USER@HOST/DATABASE; on one machine, omit it")
    if not importlib.util.find_spec("psycopg"):
        raise UsageError("--storage needs the PostgreSQL driver: pip install 'psycopg[binary]'")
    return url.set(drivername="postgresql+psycopg")
