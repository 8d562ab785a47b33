"""The first format."""

from alembic import op
from sqlalchemy import Column, Double, ForeignKey, Integer, LargeBinary, Text

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table("key_check", Column("sealed", LargeBinary, nullable=False))
    op.create_table(
        "people",
        Column("id", Text, primary_key=True),
        Column("name", Text, nullable=False, unique=True),
        Column("enrolled_at", Text, nullable=False),
        Column("portraits", Integer, nullable=False),
        Column("speech_s", Double, nullable=False),
        Column("sample", LargeBinary),
    )
    op.create_table(
        "templates",
        Column("person_id", Text, ForeignKey("people.id", ondelete="CASCADE"), primary_key=True),
        Column("stream", Text, primary_key=True),
        Column("version", Text, nullable=False),
        Column("sealed", LargeBinary, nullable=False),
    )
    op.create_table(
        "credentials", Column("name", Text, primary_key=True), Column("sealed", LargeBinary, nullable=False)
    )
    op.create_table(
        "counters",
        Column("kind", Text, primary_key=True),
        Column("name", Text, primary_key=True),
        Column("failures", Integer, nullable=False),
        Column("failed_at", Double, nullable=False),
    )
    op.create_table(
        "audit",
        Column("id", Integer, primary_key=True),
        Column("at", Double, nullable=False, index=True),
        Column("sealed", LargeBinary, nullable=False),
    )
