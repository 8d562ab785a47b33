"""The tables as they are now. ``migrations/versions`` is how a database gets there."""

from sqlalchemy import Column, Double, ForeignKey, Integer, LargeBinary, MetaData, Table, Text

FORMAT = "1"
"""The newest migration's revision."""

metadata = MetaData()

key_check = Table("key_check", metadata, Column("sealed", LargeBinary, nullable=False))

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
    Column("failures", Integer, nullable=False),
    Column("failed_at", Double, nullable=False),
)

audit = Table(
    "audit",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", Double, nullable=False, index=True),
    Column("sealed", LargeBinary, nullable=False),
)
