"""Accounts, passwords and tokens. A secret is shown once, and only its hash is kept."""

import hashlib
import hmac
import re
import secrets
import unicodedata
from datetime import UTC, datetime, timedelta

from polywire.errors import InputError
from polywire.newsroom.readers import DEFAULT_READER
from polywire.store import accounts, marks, readers
from polywire.store.accounts import Account, Token, TokenKind
from polywire.store.database import Database, Transaction

SESSION_LIFE = timedelta(days=90)
SHORTEST_PASSWORD, LONGEST_PASSWORD = 10, 200
LONGEST_LABEL = 100
MOST_TOKENS = 100
"""Of one kind, for one account."""

# No colon, which marks a site's users among the readers.
_NAME = re.compile(r"\w[\w.@-]{0,63}")
# scrypt's N, r and p: one of the equally strong settings in OWASP's guide to storing passwords.
_COSTS = (2**15, 8, 3)
_SCRYPT_MEMORY = 2**26


class Accounts:
    """The people who may use a newsroom's server."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def exist(self) -> bool:
        with self._database.reading() as db:
            return accounts.exist(db)

    def get_all(self) -> list[Account]:
        with self._database.reading() as db:
            return accounts.everyone(db)

    def get(self, name: str) -> Account:
        with self._database.reading() as db:
            return _named(db, name)

    def add(self, name: str, password: str, *, is_owner: bool = False) -> Account:
        """The first account is an owner, and starts with what was read before there were any."""
        if not _NAME.fullmatch(name):
            raise InputError("a name has up to 64 letters, digits, dots, hyphens and @ signs")
        stored = _new_hash(password)
        with self._database.writing() as db:
            if accounts.find(db, name):
                raise InputError(f"there is already an account {name!r}")
            is_first = not accounts.exist(db)
            if is_first:
                marks.copy_reader(db, DEFAULT_READER, name)
            elif name == DEFAULT_READER:
                raise InputError(f"{name!r} is the command line's reader: choose another name")
            account = Account(name, is_owner or is_first)
            accounts.add(db, account, stored)
        return account

    def set_password(self, name: str, password: str) -> None:
        """It ends the account's logins. Its other tokens go on working."""
        stored = _new_hash(password)
        with self._database.writing() as db:
            accounts.set_password(db, _named(db, name).name, stored)

    def remove(self, name: str) -> None:
        """With its tokens, its wishes and its history."""
        with self._database.writing() as db:
            account = _named(db, name)
            others = [each for each in accounts.everyone(db) if each != account]
            if others and not any(each.is_owner for each in others):
                raise InputError(f"{account.name} is the only owner: add another first")
            accounts.remove(db, account.name)
            readers.remove(db, account.name)

    def check_password(self, name: str, password: str) -> Account | None:
        """A wrong name takes as long as a wrong password, so that time does not tell names."""
        with self._database.reading() as db:
            found = accounts.find(db, name) if _NAME.fullmatch(name) else None
        if found is None:
            _hash(password, b"", _COSTS)
            return None
        account, stored = found
        _, *costs, salt, _ = stored.split("$")
        given = _hash(password, bytes.fromhex(salt), tuple(map(int, costs)))
        return account if hmac.compare_digest(given, stored) else None

    def add_token(self, name: str, kind: TokenKind, label: str = "") -> str:
        """Returns the secret. Past the limit, a new login ends the oldest."""
        secret = f"polywire_{secrets.token_urlsafe(32)}"
        label = " ".join(label.split())[:LONGEST_LABEL]
        with self._database.writing() as db:
            name = _named(db, name).name
            alike = [token for token in accounts.tokens_of(db, name) if token.kind == kind]
            if len(alike) >= MOST_TOKENS:
                if kind != "session":
                    raise InputError(f"an account may have {MOST_TOKENS} tokens: revoke one first")
                accounts.remove_token(db, name, alike[0].id)
            accounts.add_token(db, name, kind, label, _digest(secret), datetime.now(UTC))
        return secret

    def check_token(self, secret: str, kind: TokenKind) -> Account | None:
        with self._database.reading() as db:
            found = accounts.holder_of(db, _digest(secret), kind)
        if found is None or (kind == "session" and datetime.now(UTC) - found[1] > SESSION_LIFE):
            return None
        return found[0]

    def get_tokens(self, name: str) -> list[Token]:
        """Without logins."""
        with self._database.reading() as db:
            tokens = accounts.tokens_of(db, _named(db, name).name)
        return [token for token in tokens if token.kind != "session"]

    def remove_token(self, name: str, token: int) -> None:
        with self._database.writing() as db:
            if not accounts.remove_token(db, name, token):
                raise InputError(f"{name} has no token {token}")

    def end_session(self, secret: str) -> None:
        with self._database.writing() as db:
            accounts.remove_digest(db, _digest(secret))


def _named(db: Transaction, name: str) -> Account:
    if not _NAME.fullmatch(name) or (found := accounts.find(db, name)) is None:
        raise InputError(f"there is no account {name!r}")
    return found[0]


def _new_hash(password: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise InputError(f"a password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters")
    return _hash(password, secrets.token_bytes(16), _COSTS)


def _hash(password: str, salt: bytes, costs: tuple[int, ...]) -> str:
    """With its costs and salt, so that a later release can raise them and still check this."""
    n, r, p = costs
    # Two keyboards may compose the same accented letter differently.
    typed = unicodedata.normalize("NFKC", password).encode(errors="replace")
    key = hashlib.scrypt(typed, salt=salt, n=n, r=r, p=p, maxmem=_SCRYPT_MEMORY, dklen=32)
    return f"scrypt${n}${r}${p}${salt.hex()}${key.hex()}"


def _digest(secret: str) -> bytes:
    """A token is 256 random bits, so a fast hash is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()
