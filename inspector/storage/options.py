"""The project's options that do not affect any verdict."""

import hashlib
import hmac
import json
import secrets
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Any, Literal

from inspector.settings import USUAL_DEFECT_RATE

Keep = Literal["rejects", "all", "none"]


@dataclass(frozen=True)
class Options:
    defect_rate: float = USUAL_DEFECT_RATE
    pin: str | None = None  # salted and hashed; set while the recipe is locked
    keep: Keep = "rejects"  # which inspected photos the project keeps a copy of
    kept_megabytes: int = 2000

    @property
    def budget(self) -> int:
        """The disk space for kept photos, in bytes."""
        return self.kept_megabytes * 10**6

    def keeps(self, verdict: str) -> bool:
        return self.keep == "all" or (self.keep == "rejects" and verdict != "pass")

    def accepts(self, pin: str | None) -> bool:
        if self.pin is None or pin is None:
            return self.pin is None
        return hmac.compare_digest(self.pin, hashed(pin, self.pin.partition(":")[0]))


def hashed(pin: str, salt: str | None = None) -> str:
    salt = salt or secrets.token_hex(16)
    digest = hashlib.pbkdf2_hmac("sha256", pin.encode(errors="replace"), salt.encode(), 100_000)
    return f"{salt}:{digest.hex()}"


def read(sql: Connection) -> Options:
    rows = sql.execute("SELECT name, value FROM options")
    return Options(**{name: json.loads(value) for name, value in rows})


def change(sql: Connection, **values: Any) -> None:
    rows = [(name, json.dumps(value)) for name, value in values.items()]
    sql.executemany("INSERT OR REPLACE INTO options VALUES (?, ?)", rows)
