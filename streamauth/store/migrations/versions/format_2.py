"""A clock that cannot be set, the store's own facts, and two keys at once during a rotation."""

import math

from alembic import op
from sqlalchemy import Column, Double, Integer, Text, text

revision = "2"
down_revision = "1"


def upgrade() -> None:
    # The new name also stops programs of format 1 that are still running, since each of their transactions reads it.
    op.rename_table("key_check", "key_checks")
    op.create_table(
        "clocks",
        Column("boot", Text, primary_key=True),
        Column("turn", Integer, nullable=False),
        Column("uptime_s", Double, nullable=False),
        Column("calendar_s", Double, nullable=False),
        Column("steady_s", Double, nullable=False),
    )
    facts = op.create_table("facts", Column("name", Text, primary_key=True), Column("value", Text, nullable=False))
    op.execute("DELETE FROM counters WHERE kind = 'kiosk-pin'")
    with op.batch_alter_table("counters") as counters:
        counters.alter_column("failures", type_=Double, existing_nullable=False)
    op.add_column("audit", Column("steady_s", Double, nullable=False, server_default="0"))
    op.create_index("ix_audit_steady_s", "audit", ["steady_s"])

    # The steady clock starts at the last entry. Today's date, which may be wrong, plays no part.
    connection = op.get_bind()
    last = connection.scalar(text("SELECT at FROM audit ORDER BY id DESC LIMIT 1"))
    connection.execute(text("UPDATE counters SET failed_at = failed_at - :last"), {"last": last or 0.0})
    op.execute("UPDATE counters SET failed_at = 0 WHERE failed_at > 0")
    if last is not None:
        connection.execute(text("UPDATE audit SET steady_s = at - :last WHERE at < :last"), {"last": last})
        # Whichever kiosk comes first, the log is kept for as long as it has been.
        days = math.ceil(-connection.execute(text("SELECT min(steady_s) FROM audit")).scalar_one() / 86400)
        op.bulk_insert(facts, [{"name": "audit days", "value": str(max(days, 90))}])
