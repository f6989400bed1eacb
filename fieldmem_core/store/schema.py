"""The tables. Times are microseconds since 1970 UTC.

No table but `texts` holds a user's words, names or terms. The others refer to them by key, and a trigger
erases a text when its row goes. Where a name or an id must be looked up, the table has its digest.
"""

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


def _owner(
    name: str, table: str, *, primary_key: bool = False, index: bool = False, nullable: bool = False
) -> Column[int]:
    """A reference that takes this row with it when the other is deleted."""
    target = ForeignKey(f"{table}.key", ondelete="CASCADE")
    return Column(name, _Key, target, nullable=nullable, primary_key=primary_key, index=index)


def _words(name: str = "body", *, nullable: bool = False) -> Column[int]:
    """The key of a row of `texts`, which belongs to this row alone."""
    return Column(name, BigInteger, nullable=nullable, info={"words": True})


def _digest(name: str, **options: Any) -> Column[bytes]:
    return Column(name, LargeBinary, nullable=False, **options)


def _only(condition: str) -> dict[str, Any]:
    """Makes an index partial."""
    return {"sqlite_where": text(condition), "postgresql_where": text(condition)}


def _only_if(flag: str) -> dict[str, Any]:
    """The same for a flag, in the words in which SQLAlchemy asks each database for it."""
    return {"sqlite_where": text(f"{flag} = 1"), "postgresql_where": text(flag)}


def word_columns() -> list[Column[int]]:
    return [column for table in tables.sorted_tables for column in table.c if column.info.get("words")]


meta = Table("meta", tables, Column("name", Text, primary_key=True), Column("value", Text, nullable=False))

# SQLite leaves a copy behind of each row that it moves, and moves rows only to make room or to close a gap.
# So on SQLite these rows are only appended, or overwritten with as many bytes. `tables/texts` has the format.
texts = Table(
    "texts", tables, Column("key", _Key, primary_key=True), Column("body", LargeBinary, nullable=False)
)

# The rows of `texts` that have been zeroed, and can take another text of their size.
free_texts = Table(
    "free_texts",
    tables,
    Column("size", Integer, primary_key=True),
    Column("slot", BigInteger, primary_key=True),
    sqlite_with_rowid=False,
)

# Keys are never used again, so a cached space or a vector in Chroma cannot be taken for a newer one.
spaces = Table(
    "spaces",
    tables,
    Column("key", _Key, primary_key=True),
    _digest("name_digest", unique=True),
    _words(),  # its name
    Column("version", BigInteger, nullable=False),  # the change counter
    Column("timezone", Text),
    Column("capacity", Integer),
    Column("evolved", BigInteger),  # the time of its stored field
    Column("repaired", BigInteger, nullable=False, default=0),  # its version when its repairs last changed
    Column("stated", BigInteger, nullable=False, default=0),  # the same for its statements and their marks
    Column("usual_reward", Float, nullable=False, default=0.5),
    Column("reflected", BigInteger, nullable=False, default=0),  # the last record that a reflection looked at
    Column("unlearned", Integer, nullable=False, default=0),  # adapters' episodes since it last learned
    Index("spaces_to_learn", "key", **_only("unlearned > 0")),
    sqlite_autoincrement=True,
)

records = Table(
    "records",
    tables,
    Column("key", _Key, primary_key=True),
    _owner("space", "spaces"),
    _digest("id_digest"),
    _words(),  # its id, role, speaker, thread and postings; then its text, metadata and detail
    Column("head", Integer, nullable=False),  # the bytes of the first five, which are all that an index reads
    Column("changed", BigInteger, nullable=False),  # the space's version at this row's last change
    Column("revision", Integer, nullable=False),  # counts updates
    Column("at", BigInteger, nullable=False),
    Column("layer", Text, nullable=False),
    Column("assistant", Boolean, nullable=False),  # the assistant said it
    Column("is_procedure", Boolean, nullable=False),  # an episode or a skill, whose parts are its detail
    Column("verified", Boolean, nullable=False),
    Column("archived", Text),  # why
    Column("importance", Float, nullable=False),
    Column("private", Boolean, nullable=False),
    Column("pinned", Boolean, nullable=False),
    Column("use", Float, nullable=False),  # what its uses add up to
    Column("used_at", BigInteger, nullable=False),
    Column("weight", Float),  # its utility; null until an outcome or an admission gives it one
    Column("successor", BigInteger),  # the record that supersedes it, or that it was merged into
    Column("superseded", Boolean, nullable=False),  # which of the two
    Column("expires", BigInteger),  # of no effect while it is pinned
    Column("traits", LargeBinary, nullable=False),
    UniqueConstraint("space", "id_digest"),
    Index("records_by_change", "space", "changed"),
    Index("records_by_time", "space", "at", "key"),
    Index("records_with_detail", "space", "layer", **_only_if("is_procedure")),
    Index("records_private", "space", "changed", **_only_if("private")),
    Index("records_by_successor", "successor", **_only("successor IS NOT NULL")),
    sqlite_autoincrement=True,
)

revisions = Table(
    "revisions",
    tables,
    _owner("record", "records", primary_key=True),
    Column("revision", Integer, primary_key=True),
    Column("replaced", BigInteger, nullable=False),
    _words(),  # its text and metadata
)

# Little-endian float32, a row of the matrix for each chunk.
vectors = Table(
    "vectors",
    tables,
    _owner("record", "records", primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

# A sentence of a record that will still matter later. It can be found again, so an export leaves it out.
statements = Table(
    "statements",
    tables,
    Column("key", _Key, primary_key=True),
    _owner("space", "spaces"),
    _owner("record", "records", index=True),
    _owner("question", "records", index=True, nullable=True),  # the turn that it answers
    Column("changed", BigInteger, nullable=False),
    Column("place", Integer, nullable=False),  # the character at which its sentence starts
    Column("start", Integer, nullable=False),  # the characters that last
    Column("stop", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("attribute", Text, nullable=False),
    Column("attributes", LargeBinary, nullable=False),  # the chance of each attribute, in 255ths
    Column("lasting", Float, nullable=False),  # the chance that it matters later
    Column("change", Float, nullable=False),  # the chance that it tells of a change
    Column("vector", LargeBinary, nullable=False),
    Column("links", LargeBinary, nullable=False),
    Column("to_tidy", Boolean, nullable=False),
    _words(nullable=True),  # as an LLM has tidied it
    Index("statements_by_change", "space", "changed", "key"),
    Index("statements_by_attribute", "space", "attribute", "key"),
    Index("statements_to_tidy", "space", **_only_if("to_tidy")),
    sqlite_autoincrement=True,
)

# What a user has said about a statement. It goes by the sentence, so it lasts when that is read again.
statement_marks = Table(
    "statement_marks",
    tables,
    _owner("record", "records", primary_key=True),
    Column("place", Integer, primary_key=True),
    _owner("space", "spaces", index=True),
    Column("pinned", Boolean, nullable=False),
    Column("dismissed", Boolean, nullable=False),
    Column("kept_until", BigInteger),  # nothing that was said up to this time replaces it
)

# How statements are told by their vectors, where the embedder is not the default. It has one row at most.
statement_head = Table(
    "statement_head",
    tables,
    Column("weights", Text, primary_key=True),  # the digest of the shipped weights that it imitates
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

# Work still owed on a record: `tables/outbox` names the steps.
outbox = Table(
    "outbox",
    tables,
    Column("key", _Key, primary_key=True),
    Column("step", Text, nullable=False),
    Column("space", BigInteger, nullable=False),
    Column("record", BigInteger, nullable=False, index=True),
    Index("outbox_by_step", "step", "space", "record"),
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
    _words(),  # its question, what is embedded of that, its terms, and the note
    Column("vector", LargeBinary),
    Column("idempotency_digest", LargeBinary),  # by which a retry is known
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
    _digest("id_digest"),
    _owner("asked", "records", index=True, nullable=True),  # the turn that it records
    _owner("reply", "records", index=True, nullable=True),
    Column("vector", LargeBinary),
    _words(),  # its id, and the case as JSON
    UniqueConstraint("space", "id_digest"),
)

candidates = Table(
    "candidates",
    tables,
    Column("key", _Key, primary_key=True),
    _owner("space", "spaces"),
    _digest("id_digest"),
    _digest("text_digest"),
    Column("at", BigInteger, nullable=False),
    Column("kind", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("weight", Float, nullable=False, default=0),
    Column("gain", Float, nullable=False, default=0),
    Column("chance", Float, nullable=False, default=1),
    Column("calls", Integer, nullable=False, default=0),
    _words(),  # its id, text, reason, trials and plan
    UniqueConstraint("space", "id_digest"),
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
    _digest("name_digest", primary_key=True),
    _words(),  # its name and text
)

# What has been imported. A row outlives its record, but not its space.
imported = Table(
    "imported",
    tables,
    _owner("space", "spaces", primary_key=True),
    _digest("mark", primary_key=True),  # of the memory's id and its text in the file
)

# The state of a thread's window.
windows = Table(
    "windows",
    tables,
    Column("thread", LargeBinary, primary_key=True),
    _owner("space", "spaces", index=True),
    _words("summary", nullable=True),
    _words("waiting", nullable=True),  # a turn that has no reply yet
)

# The key to the digests of a space's messages, if it came with an export. It outlives the space, as they do.
digest_keys = Table("digest_keys", tables, _digest("owner", primary_key=True), _words())

# Every thread that has seen a message. Rows outlive their space.
threads = Table(
    "threads",
    tables,
    _digest("thread", primary_key=True),
    # The digest of its space's name; null if that was erased in format 1.
    Column("owner", LargeBinary, index=True),
    # Its last turn from before its space was erased, or 0.
    Column("erased_until", BigInteger, nullable=False),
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
    Column("cut", Boolean, nullable=False, default=False),  # a quote was cut out of its payload
    Column("record", _Key, ForeignKey("records.key", ondelete="SET NULL"), index=True),
    Column("parent", BigInteger, index=True),  # the turn that it follows, where that is sure
    Column("abandoned", Boolean, nullable=False, default=False),  # its conversation went on another way
    Column("inserted", LargeBinary),  # what we added to this reply's prompt, as references with no words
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
    _words("payload"),  # the message as JSON, less any text that a record holds
    Index("window_in_order", "thread", "folded", "key"),
)

# Who may reach the store over HTTP. A row stays until it is revoked, even if its spaces are erased.
tokens = Table(
    "tokens",
    tables,
    _digest("secret_digest", primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("created", BigInteger, nullable=False),
    Column("expires", BigInteger),
    Column("read_only", Boolean, nullable=False),
    _words(),  # its label, and the names in its scope as JSON
)
