"""Who may log in, and the tokens that stand for them. Only hashes of secrets come here."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypeAlias

from polywire.store.database import Transaction
from polywire.store.values import from_seconds, to_seconds

TokenKind: TypeAlias = Literal["session", "api", "atom"]
"""A browser's login; a program's key to the API; a link that opens the Atom feeds alone."""


@dataclass(frozen=True, slots=True)
class Account:
    name: str
    """Also the name of its reader."""
    is_owner: bool


@dataclass(frozen=True, slots=True)
class Token:
    id: int
    kind: TokenKind
    label: str
    created: datetime


def exist(db: Transaction) -> bool:
    return db.execute("SELECT 1 FROM accounts LIMIT 1").fetchone() is not None


def everyone(db: Transaction) -> list[Account]:
    rows = db.execute("SELECT name, is_owner FROM accounts ORDER BY name")
    return [Account(name, bool(is_owner)) for name, is_owner in rows]


def find(db: Transaction, name: str) -> tuple[Account, str] | None:
    """The account of this name in any letter case, and its password's hash."""
    query = "SELECT name, is_owner, password FROM accounts WHERE name = ?"
    row = db.execute(query, (name,)).fetchone()
    return (Account(row[0], bool(row[1])), row[2]) if row else None


def add(db: Transaction, account: Account, password: str) -> None:
    db.execute("INSERT INTO accounts VALUES (?, ?, ?)", (account.name, account.is_owner, password))


def set_password(db: Transaction, name: str, password: str) -> None:
    """And log out every browser that knew the old one."""
    db.execute("UPDATE accounts SET password = ? WHERE name = ?", (password, name))
    db.execute("DELETE FROM tokens WHERE account = ? AND kind = 'session'", (name,))


def remove(db: Transaction, name: str) -> None:
    db.execute("DELETE FROM accounts WHERE name = ?", (name,))


def add_token(
    db: Transaction, name: str, kind: TokenKind, label: str, digest: bytes, now: datetime
) -> None:
    db.execute(
        "INSERT INTO tokens (account, kind, label, digest, created) VALUES (?, ?, ?, ?, ?)",
        (name, kind, label, digest, to_seconds(now)),
    )


def holder_of(db: Transaction, digest: bytes, kind: TokenKind) -> tuple[Account, datetime] | None:
    """Whose token this is, and when it was made."""
    row = db.execute(
        """SELECT name, is_owner, created FROM tokens JOIN accounts ON name = account
        WHERE digest = ? AND kind = ?""",
        (digest, kind),
    ).fetchone()
    return (Account(row[0], bool(row[1])), from_seconds(row[2])) if row else None


def tokens_of(db: Transaction, name: str) -> list[Token]:
    """Oldest first."""
    rows = db.execute(
        "SELECT id, kind, label, created FROM tokens WHERE account = ? ORDER BY id", (name,)
    )
    return [Token(token, kind, label, from_seconds(made)) for token, kind, label, made in rows]


def remove_token(db: Transaction, name: str, token: int) -> bool:
    return db.execute("DELETE FROM tokens WHERE account = ? AND id = ?", (name, token)).rowcount > 0


def remove_digest(db: Transaction, digest: bytes) -> None:
    db.execute("DELETE FROM tokens WHERE digest = ?", (digest,))
