"""The tables as they are now. ``migrations/versions`` is how a database gets there."""

from sqlalchemy import Column, Double, ForeignKey, Integer, LargeBinary, MetaData, Table, Text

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
    Column("sample", LargeBinary),
)

templates = Table(
    "templates",
    metadata,
    Column("person_id", Text, ForeignKey("people.id", ondelete="CASCADE"), primary_key=True),
    Column("stream", Text, primary_key=True),
    Column("version", Text, nullable=False),
    Column("sealed", LargeBinary, nullable=False),
)

credentials = Table(
    "credentials", metadata, Column("name", Text, primary_key=True), Column("sealed", LargeBinary, nullable=False)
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
)
