"""Which embedder made the store's vectors. It is recorded with the first of them."""

from sqlalchemy import Connection

from fieldmem_core.errors import ConfigError
from fieldmem_core.store.sql.database import read_meta, write_meta
from fieldmem_core.store.tables import outbox


def check(db: Connection, embedder: str) -> int:
    """Refuse another embedder. Returns the vectors' dimensions, or 0 while there are none."""
    meta = read_meta(db)
    if meta.get("embedder", embedder) != embedder:
        raise mismatch(meta["embedder"], embedder)
    return int(meta.get("dimensions", 0))


def probe(db: Connection) -> bytes | None:
    """The embedder's vector of a fixed text, if one is on record."""
    stored = read_meta(db).get("probe")
    return None if stored is None else bytes.fromhex(stored)


def claim(db: Connection, embedder: str, dimensions: int, its_probe: bytes | None) -> None:
    """Two claims must not run at once."""
    if stored := check(db, embedder):
        check_dimensions(embedder, stored, dimensions)
    else:
        write_meta(db, embedder=embedder, dimensions=str(dimensions))
    if its_probe is not None and probe(db) is None:
        write_meta(db, probe=its_probe.hex())


def check_dimensions(embedder: str, stored: int, given: int) -> None:
    if stored != given:
        raise mismatch(f"{embedder} in {stored} dimensions", f"{embedder} in {given} dimensions")


def switch(
    db: Connection, embedder: str, dimensions: int, its_probe: bytes | None, *, is_another: bool
) -> None:
    """`is_another` says that it differs, even if its name and width are the same."""
    meta = read_meta(db)
    if "embedder" in meta and (
        is_another or (meta["embedder"], int(meta["dimensions"])) != (embedder, dimensions)
    ):
        outbox.restart_embedding(db)
        claim(db, embedder, dimensions, its_probe)


def mismatch(stored: str, given: str) -> ConfigError:
    return ConfigError(
        f"This store was embedded with {stored}, but the embedder is {given}. Use the same embedder, "
        "or re-embed the store with `fieldmem doctor --reembed`, or by opening it with reembed=True.",
        code="embedder_mismatch",
    )
