"""The database's schema, as Alembic revisions."""

from typing import Any

from alembic import op


def run_script(script: str) -> None:
    """Straight through asyncpg, as SQLAlchemy would prepare it and so take one statement only."""
    adapter: Any = op.get_bind().connection.dbapi_connection
    adapter.run_async(lambda connection: connection.execute(script))
