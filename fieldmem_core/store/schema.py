"""The tables. Times are microseconds since 1970 UTC."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    text,
)

tables = MetaData()

# SQLite counts up only an INTEGER key, and there that has 64 bits.
_Key = BigInteger().with_variant(Integer, "sqlite")


def _owner(name: str, table: str, *, primary_key: bool = False, index: bool = False) -> Column[int]:
    """A reference that takes this row with it when the other is deleted."""
    target = ForeignKey(f"{table}.key", ondelete="CASCADE")
    return Column(name, _Key, target, nullable=False, primary_key=primary_key, index=index)


def _only(condition: str) -> dict[str, Any]:
    """Makes an index partial."""
    return {"sqlite_where": text(condition), "postgresql_where": text(condition)}


meta = Table("meta", tables, Column("name", Text, primary_key=True), Column("value", Text, nullable=False))

# Keys are never used again, so a cached space or a vector in Chroma cannot be taken for a newer one.
spaces = Table(
    "spaces",
    tables,
    Column("key", _Key, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("version", BigInteger, nullable=False),  # the change counter
    Column("timezone", Text),
    Column("capacity", Integer),
    Column("evolved", BigInteger),  # the time of its stored field
    Column("repaired", BigInteger, nullable=False, default=0),  # its version when its repairs last changed
    Column("usual_reward", Float, nullable=False, default=0.5),
    Column("reflected", BigInteger, nullable=False, default=0),  # the last record that a reflection looked at
    sqlite_autoincrement=True,
)

records = Table(
    "records",
    tables,
    Column("key", _Key, primary_key=True),
    _owner("space", "spaces"),
    Column("id", Text, nullable=False),
    Column("changed", BigInteger, nullable=False),  # the space's version at this row's last change
    Column("revision", Integer, nullable=False),  # counts updates
    Column("role", Text),
    Column("speaker", Text),
    Column("thread", Text),
    Column("at", BigInteger, nullable=False),
    Column("layer", Text, nullable=False),
    Column("verified", Boolean, nullable=False),
    Column("archived", Text),  # why: asked, faded, merged or harmful
    Column("importance", Float, nullable=False),
    Column("private", Boolean, nullable=False),
    Column("pinned", Boolean, nullable=False),
    Column("use", Float, nullable=False, default=0),  # what its uses add up to
    Column("used_at", BigInteger, nullable=False, default=0),
    Column("weight", Float),  # its utility; null for what the controller leaves alone
    Column("successor", BigInteger),  # the key and the id of the record that supersedes it
    Column("superseded_by", Text),
    Column("expires", BigInteger),
    Column("traits", LargeBinary, nullable=False),
    Column("postings", LargeBinary, nullable=False),
    Column("text", Text, nullable=False),
    Column("metadata", Text, nullable=False),
    Column("detail", Text),  # the parts of an episode or a skill, as JSON
    UniqueConstraint("space", "id"),
    Index("records_by_change", "space", "changed"),
    Index("records_by_time", "space", "at"),
    Index("records_with_detail", "space", "layer", **_only("detail IS NOT NULL")),
    Index(
        "records_private",
        "space",
        "changed",
        sqlite_where=text("private = 1"),
        postgresql_where=text("private"),
    ),
    Index("records_by_successor", "successor", **_only("successor IS NOT NULL")),
    sqlite_autoincrement=True,
)

revisions = Table(
    "revisions",
    tables,
    _owner("record", "records", primary_key=True),
    Column("revision", Integer, primary_key=True),
    Column("replaced", BigInteger, nullable=False),
    Column("text", Text, nullable=False),
    Column("metadata", Text, nullable=False),
)

# Little-endian float32, a row of the matrix for each chunk.
vectors = Table(
    "vectors",
    tables,
    _owner("record", "records", primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

# How a process that holds a space in memory learns of a deletion.
removals = Table(
    "removals",
    tables,
    _owner("space", "spaces"),
    Column("changed", BigInteger, nullable=False),
    Column("record", BigInteger, nullable=False),
    Index("removals_by_change", "space", "changed"),
)

# Work still owed: embed a record, put its vectors into Chroma, or drop them from there.
outbox = Table(
    "outbox",
    tables,
    Column("key", _Key, primary_key=True),
    Column("step", Text, nullable=False),
    Column("space", BigInteger, nullable=False),
    Column("record", BigInteger, nullable=False, index=True),
    Index("outbox_by_step", "step", "space"),
    sqlite_autoincrement=True,
)

links = Table(
    "links",
    tables,
    _owner("source", "records", primary_key=True),
    _owner("target", "records", primary_key=True, index=True),
    Column("kind", Text, primary_key=True),
)

# A question that got feedback.
repairs = Table(
    "repairs",
    tables,
    Column("key", _Key, primary_key=True),
    _owner("space", "spaces", index=True),
    Column("at", BigInteger, nullable=False),
    Column("passed", Boolean),
    Column("guess", Boolean, nullable=False),  # nobody said what was wanted
    Column("undone", Boolean, nullable=False, default=False),
    Column("origin", BigInteger),  # the record in which the question was asked
    Column("horizon", BigInteger, nullable=False),  # the newest record at the time
    Column("wording", Text, nullable=False),
    Column("question", Text, nullable=False),
    Column("topic", Text, nullable=False),  # what is embedded of it
    Column("note", Text),
    Column("vector", LargeBinary),
    Index("repairs_to_embed", "key", **_only("vector IS NULL")),
    sqlite_autoincrement=True,
)

repair_links = Table(
    "repair_links",
    tables,
    _owner("repair", "repairs", primary_key=True),
    _owner("record", "records", primary_key=True, index=True),
    Column("action", Text, primary_key=True),
    Column("revision", Integer, nullable=False),
    Column("weight", Float, nullable=False),
    Column("start", Integer, nullable=False),
    Column("stop", Integer, nullable=False),
)

cases = Table(
    "cases",
    tables,
    Column("key", _Key, primary_key=True),
    _owner("space", "spaces"),
    Column("id", Text, nullable=False),
    Column(
        "asked", _Key, ForeignKey("records.key", ondelete="CASCADE"), index=True
    ),  # the turn that it records
    Column("reply", _Key, ForeignKey("records.key", ondelete="CASCADE"), index=True),
    Column("vector", LargeBinary),
    Column("data", Text, nullable=False),
    UniqueConstraint("space", "id"),
)

candidates = Table(
    "candidates",
    tables,
    Column("key", _Key, primary_key=True),
    _owner("space", "spaces"),
    Column("id", Text, nullable=False),
    Column("at", BigInteger, nullable=False),
    Column("kind", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("weight", Float, nullable=False, default=0),
    Column("gain", Float, nullable=False, default=0),
    Column("chance", Float, nullable=False, default=1),
    Column("calls", Integer, nullable=False, default=0),
    Column("reason", Text, nullable=False, default="It has not been tested yet."),
    Column("text", Text, nullable=False),
    Column("trials", Text, nullable=False, default="[]"),
    Column("plan", Text),  # its cases and options, while it is pending
    UniqueConstraint("space", "id"),
    sqlite_autoincrement=True,
)

# The records that a candidate was made from, or became. It is forgotten with any of them.
candidate_sources = Table(
    "candidate_sources",
    tables,
    _owner("candidate", "candidates", primary_key=True),
    _owner("record", "records", primary_key=True, index=True),
)

adjustments = Table(
    "adjustments",
    tables,
    Column("key", _Key, primary_key=True),
    _owner("space", "spaces", index=True),
    _owner("record", "records", index=True),
    Column("other", BigInteger),
    Column("repair", BigInteger),  # the feedback that caused it
    Column("at", BigInteger, nullable=False),
    Column("action", Text, nullable=False),
    Column("factor", Float, nullable=False),
    Column("undone", Boolean, nullable=False, default=False),
    sqlite_autoincrement=True,
)

# The standing field at `spaces.evolved`: for each record its key (int64), amplitude and mask (float32).
fields = Table(
    "fields", tables, _owner("space", "spaces", primary_key=True), Column("data", LargeBinary, nullable=False)
)

# Uses that the stored field has not taken in yet.
uses = Table(
    "uses",
    tables,
    _owner("space", "spaces", index=True),
    Column("record", BigInteger, nullable=False),
    Column("at", BigInteger, nullable=False),
)

couplings = Table(
    "couplings",
    tables,
    _owner("target", "spaces", primary_key=True),
    _owner("source", "spaces", primary_key=True, index=True),
    Column("trust", Float, nullable=False),
    Column("delay", BigInteger, nullable=False),
    Column("since", BigInteger, nullable=False),
)

blocks = Table(
    "blocks",
    tables,
    _owner("space", "spaces", primary_key=True),
    Column("name", Text, primary_key=True),
    Column("text", Text, nullable=False),
)

# The state of a thread's window.
windows = Table(
    "windows",
    tables,
    Column("thread", LargeBinary, primary_key=True),
    _owner("space", "spaces", index=True),
    Column("summary", Text),
    Column("waiting", Text),  # a turn that has no reply yet
)

# Every message that a thread has seen. Rows outlive their records and their space, as tombstones: what
# is left of them then is keyed digests.
turns = Table(
    "turns",
    tables,
    Column("key", _Key, primary_key=True),
    Column("thread", LargeBinary, nullable=False),
    Column("mark", LargeBinary, nullable=False),  # of the content
    Column("id_mark", LargeBinary, index=True),  # of the content and the caller's id
    Column("spoken", Boolean, nullable=False),  # its text was stored as a record
    Column("tool", Boolean, nullable=False),  # it is a tool call or a result
    Column("withdrawn", Boolean, nullable=False, default=False),  # a tool message that may quote what is gone
    Column("record", _Key, ForeignKey("records.key", ondelete="SET NULL"), index=True),
    Index("turns_by_mark", "thread", "mark"),
    Index("turns_in_order", "thread", "key"),
)

# What a message has been updated to. A caller may resend any of its versions.
revised_marks = Table(
    "revised_marks",
    tables,
    _owner("turn", "turns", index=True),
    Column("mark", LargeBinary, nullable=False, index=True),
)

# The conversation that a thread now holds, in order.
window_turns = Table(
    "window_turns",
    tables,
    Column("key", _Key, primary_key=True),
    Column("thread", LargeBinary, ForeignKey("windows.thread", ondelete="CASCADE"), nullable=False),
    _owner("turn", "turns", index=True),
    Column("folded", Boolean, nullable=False),  # it has left the window for the summary
    Column("payload", Text, nullable=False),  # the message as JSON, less any text that a record holds
    Index("window_in_order", "thread", "folded", "key"),
)
