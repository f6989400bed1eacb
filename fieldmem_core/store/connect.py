"""Which database and which Chroma the settings name."""

from pathlib import Path

from fieldmem_core.config import Settings
from fieldmem_core.store.chroma.base import Chroma
from fieldmem_core.store.chroma.embedded import ChromaFolder
from fieldmem_core.store.chroma.server import ChromaServer
from fieldmem_core.store.sql.database import Database
from fieldmem_core.store.sql.postgres import Postgres
from fieldmem_core.store.sql.sqlite import SQLite


def folder(settings: Settings) -> Path:
    return settings.store.expanduser().resolve()


def database(settings: Settings) -> Database:
    if settings.database:
        return Postgres(settings.database.get_secret_value(), settings.create, settings.connections)
    return SQLite(folder(settings), settings.create)


def chroma(settings: Settings, opened: Database, store: Path) -> Chroma:
    return (
        ChromaServer(opened, settings.chroma.get_secret_value())
        if settings.chroma
        else ChromaFolder(opened, store)
    )
