"""The tables as they are now. ``migrations/versions`` is how a database gets there."""

from sqlalchemy import BigInteger, Column, Double, Index, Integer, LargeBinary, MetaData, Table, Text

FORMAT = "2"
"""The newest migration's revision."""

metadata = MetaData()

key_checks = Table("key_checks", metadata, Column("sealed", LargeBinary, nullable=False))

facts = Table("facts", metadata, Column("name", Text, primary_key=True), Column("value", Text, nullable=False))

# What each machine's clocks showed when it last advanced the steady clock.
clocks = Table(
    "clocks",
    metadata,
    Column("boot", Text, primary_key=True),
    Column("turn", Integer, nullable=False),
    Column("uptime_s", Double, nullable=False),
    Column("calendar_s", Double, nullable=False),
    Column("steady_s", Double, nullable=False),
)

people = Table(
    "people",
    metadata,
    # Every enrolment has a new id, so nothing sealed for an earlier one fits it.
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("enrolled_at", Text, nullable=False),
    Column("portraits", Integer, nullable=False),
    Column("speech_s", Double, nullable=False),
)

# Samples and templates count only through a row of `people`, so an import can write them ahead of time.
samples = Table(
    "samples", metadata, Column("person_id", Text, primary_key=True), Column("sealed", LargeBinary, nullable=False)
)

# The ids of those that an import has yet to give to someone, or to erase.
unclaimed = Table(
    "unclaimed",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("job", Text, nullable=False),
)

templates = Table(
    "templates",
    metadata,
    Column("person_id", Text, primary_key=True),
    Column("stream", Text, primary_key=True),
    Column("version", Text, nullable=False),
    Column("sealed", LargeBinary, nullable=False),
)

credentials = Table(
    "credentials", metadata, Column("name", Text, primary_key=True), Column("sealed", LargeBinary, nullable=False)
)

# A tag is a keyed hash of something sealed.
lookups = Table(
    "lookups",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("tag", BigInteger, primary_key=True, autoincrement=False),
    Column("name", Text, primary_key=True, index=True),
)

kiosks = Table(
    "kiosks",
    metadata,
    Column("name", Text, primary_key=True),
    Column("seen_at", Double, nullable=False),
    Column("steady_s", Double, nullable=False),
    Column("trouble", Text, nullable=False),
)

counters = Table(
    "counters",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("failures", Double, nullable=False),
    Column("failed_at", Double, nullable=False),  # By the steady clock.
)

audit = Table(
    "audit",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", Double, nullable=False, index=True),
    Column("steady_s", Double, nullable=False, index=True, server_default="0"),
    Column("sealed", LargeBinary, nullable=False),
    *(Column(tag, BigInteger) for tag in ("person", "kiosk", "outcome", "cause")),
    *(Index(f"ix_audit_{tag}", tag, "id") for tag in ("person", "outcome")),
)
