"""Named groups of training photos, each of which is included in training or left out."""

from dataclasses import dataclass
from itertools import count
from sqlite3 import Connection

from inspector.storage.database import as_text, now
from inspector.support.errors import InspectorError


@dataclass(frozen=True)
class Batch:
    name: str
    added: str
    included: bool
    photos: int


def every(sql: Connection) -> list[Batch]:
    """List the batches that hold photos, oldest first."""
    rows = sql.execute(
        "SELECT batches.name, added, included, count(*) FROM batches "
        "JOIN photos ON batch = batches.id GROUP BY batches.id ORDER BY batches.id"
    )
    return [Batch(name, added, bool(included), photos) for name, added, included, photos in rows]


def unused_name(sql: Connection, wish: str) -> str:
    wish, taken = as_text(wish).strip() or "Photos", {batch.name for batch in every(sql)}
    names = (wish if number == 1 else f"{wish} ({number})" for number in count(1))
    return next(name for name in names if name not in taken)


def open_batch(sql: Connection, name: str) -> int:
    """Return the id of the batch with this name, and create the batch if it is new."""
    _drop_empty(sql)
    ((key,),) = sql.execute(
        "INSERT INTO batches (name, added) VALUES (?, ?) "
        "ON CONFLICT DO UPDATE SET name = name RETURNING id",
        (checked_name(name), now()),
    ).fetchall()
    return int(key)


def include(sql: Connection, name: str, included: bool) -> None:
    require(sql, name)
    sql.execute("UPDATE batches SET included = ? WHERE name = ?", (included, name))


def rename(sql: Connection, name: str, new_name: str) -> None:
    require(sql, name)
    _drop_empty(sql)
    if (new_name := checked_name(new_name)) != name and new_name != unused_name(sql, new_name):
        raise InspectorError(f"There is a batch named {new_name} already; choose another name.")
    sql.execute("UPDATE batches SET name = ? WHERE name = ?", (new_name, name))


def require(sql: Connection, name: str) -> None:
    if name not in (names := [batch.name for batch in every(sql)]):
        raise InspectorError(f"There is no batch {name}, only: {', '.join(names) or 'none'}.")


def checked_name(name: str) -> str:
    if not name.strip():
        raise InspectorError("A batch needs a name.")
    return as_text(name).strip()


def _drop_empty(sql: Connection) -> None:
    sql.execute(
        "DELETE FROM batches WHERE NOT EXISTS (SELECT 1 FROM photos WHERE batch = batches.id)"
    )
