"""The SQLite files in `--out`: making them, following them when moved, and telling damage."""

import shutil
import sqlite3
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL

BUSY_TIMEOUT_SECONDS = 120
FORMAT_TAG = "groovetree.format"

_OUR_EXPERIMENTS_ELSEWHERE = """
    SELECT experiment_id, artifact_location FROM experiments
    WHERE artifact_location != :here AND experiment_id IN (
        SELECT experiment_id FROM experiment_tags WHERE key = :tag
        UNION SELECT experiment_id FROM runs JOIN tags USING (run_uuid) WHERE key = :tag
    ) AND artifact_location LIKE 'file:%/artifacts'
"""
_MOVE_RUNS = """
    UPDATE runs SET artifact_uri = :here || substr(artifact_uri, length(:there) + 1)
    WHERE experiment_id = :id AND substr(artifact_uri, 1, length(:there)) = :there
"""
_MOVE_MODELS = """
    UPDATE logged_models
    SET artifact_location = :here || substr(artifact_location, length(:there) + 1)
    WHERE experiment_id = :id AND substr(artifact_location, 1, length(:there)) = :there
"""
_MOVE_VERSIONS = """
    UPDATE model_versions
    SET storage_location = :here || substr(storage_location, length(:there) + 1)
    WHERE substr(storage_location, 1, length(:there)) = :there
"""
_MOVE_EXPERIMENT = "UPDATE experiments SET artifact_location = :here WHERE experiment_id = :id"


def sqlite_url(path: Path) -> str:
    query = {"timeout": str(BUSY_TIMEOUT_SECONDS)}
    return URL.create("sqlite", database=str(path), query=query).render_as_string()


def create_database(path: Path, create_tables: Callable[[str], object]) -> None:
    """Build it aside and move it into place, so that a kill never leaves half of the tables."""
    if path.exists():
        if not path.stat().st_size:  # SQLite would take it for a new one
            raise sqlite3.DatabaseError("the file is empty")
        return
    locks = path.parent / "locks"
    locks.mkdir(parents=True, exist_ok=True)
    with (
        FileLock(locks / f"{path.name}.lock"),
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
    ):
        if not path.exists():
            draft = Path(folder) / path.name
            create_tables(sqlite_url(draft))
            Path(shutil.copyfile(draft, locks / f"{path.name}.new")).replace(path)


def point_artifacts_at(database: Path, artifacts: Path) -> None:
    """MLflow keeps absolute paths, and has no call that changes them after a move or a copy."""
    facts = {"here": artifacts.as_uri(), "tag": FORMAT_TAG}
    with closing(sqlite3.connect(database, timeout=BUSY_TIMEOUT_SECONDS)) as connection:
        moved = connection.execute(_OUR_EXPERIMENTS_ELSEWHERE, facts).fetchall()
        try:
            with connection:
                for number, there in moved:
                    for statement in (_MOVE_RUNS, _MOVE_MODELS, _MOVE_VERSIONS, _MOVE_EXPERIMENT):
                        connection.execute(statement, facts | {"id": number, "there": there})
        except sqlite3.OperationalError as error:
            if "READONLY" not in error.sqlite_errorname:  # then nothing will be added to it
                raise


def is_damaged(database: Path) -> bool:
    if not database.is_file():
        return False
    if not database.stat().st_size:
        return True
    try:
        with closing(sqlite3.connect(database, timeout=1)) as connection:
            return connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",)
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
