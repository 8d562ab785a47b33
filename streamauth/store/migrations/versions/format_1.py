"""People, their templates, and the check that a key is the right one."""

from alembic import op
from sqlalchemy import Column, Float, ForeignKey, Integer, LargeBinary, Text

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
        Column("speech_s", Float, nullable=False),
        Column("sample", LargeBinary),
    )
    op.create_table(
        "templates",
        Column("person_id", Text, ForeignKey("people.id", ondelete="CASCADE"), primary_key=True),
        Column("stream", Text, primary_key=True),
        Column("version", Text, nullable=False),
        Column("sealed", LargeBinary, nullable=False),
    )
