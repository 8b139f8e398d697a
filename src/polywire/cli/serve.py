"""`polywire serve` and `polywire users`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polywire.cli.display import printable
from polywire.cli.model_options import EncoderOption
from polywire.cli.newsroom import open_newsroom
from polywire.cli.newsroom_options import (
    ClassifierOption,
    DatabaseOption,
    PrivateOption,
    VerifierOption,
)
from polywire.errors import InputError
from polywire.progress import log

if TYPE_CHECKING:
    from polywire.newsroom.accounts import Accounts

commands = typer.Typer()
users = typer.Typer()

DEFAULT_PORT = 8000
PortOption = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")]
NameArgument = Annotated[str, typer.Argument(metavar="NAME", help="The account's.")]


@commands.command()
def serve(
    db: DatabaseOption = None,
    host: Annotated[
        str, typer.Option(help="Any but a loopback address needs an account.")
    ] = "127.0.0.1",
    port: PortOption = DEFAULT_PORT,
    public_url: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Where a reverse proxy offers it. Needs an account."),
    ] = None,
    poll_minutes: Annotated[
        int, typer.Option(min=1, max=10_080, metavar="N", help="How often feeds are asked.")
    ] = 15,
    allow_private: PrivateOption = False,
    encoder: EncoderOption = None,
    classifier: ClassifierOption = None,
    verify: VerifierOption = None,
) -> None:
    """Serve the reader and the API, and keep the newsroom current."""
    # Before NumPy loads. A page's small products would wait for a core that the encoder has.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from polywire.web.address import Address
    from polywire.web.app import create_app
    from polywire.web.serving import run

    address = Address.of(host, public_url)
    with open_newsroom(db, encoder, classifier, verify) as room:
        app = create_app(room, address, poll_minutes=poll_minutes, allow_private=allow_private)
        room.remember_models()
        run(app, address, port, announce, room.close)


def announce(url: str) -> None:
    print(f"The reader is at {url} and the API's reference at {url}docs", flush=True)
    log.info("Ctrl+C stops the server.")


@users.callback(invoke_without_command=True)
def list_users(context: typer.Context, db: DatabaseOption = None) -> None:
    """List or change the server's accounts. Once there is one, everyone must log in."""
    context.obj = db
    if context.invoked_subcommand:
        return
    with _accounts(context, db) as accounts:
        for account in accounts.get_all():
            print(printable(f"{account.name}  {'owner' if account.is_owner else 'reader'}"))
            for token in accounts.get_tokens(account.name):
                about = f"{token.kind}, {token.created:%Y-%m-%d}  {token.label}"
                print("  " + printable(f"token {token.id}: {about}"))
        if not accounts.exist():
            log.info("there are no accounts: make one with `polywire users add NAME`")


@users.command()
def add(
    context: typer.Context,
    name: NameArgument,
    db: DatabaseOption = None,
    owner: Annotated[
        bool, typer.Option("--owner", help="May manage feeds and items. The first one always may.")
    ] = False,
) -> None:
    """Make an account. Its password is asked for, or read from standard input."""
    with _accounts(context, db) as accounts:
        account = accounts.add(name, _new_password(), is_owner=owner)
    print(f"added the {'owner' if account.is_owner else 'reader'} {account.name}")


@users.command()
def password(context: typer.Context, name: NameArgument, db: DatabaseOption = None) -> None:
    """Set a new password, and log the account out everywhere."""
    with _accounts(context, db) as accounts:
        account = accounts.get(name)
        accounts.set_password(name, _new_password())
    print(f"changed the password of {account.name}")


@users.command()
def token(
    context: typer.Context,
    name: NameArgument,
    db: DatabaseOption = None,
    label: Annotated[str, typer.Option(help="What it is for.")] = "",
) -> None:
    """Print a new token for the API. It cannot be shown again."""
    with _accounts(context, db) as accounts:
        print(accounts.add_token(name, "api", label))


@users.command()
def revoke(
    context: typer.Context,
    name: NameArgument,
    number: Annotated[
        int, typer.Argument(metavar="TOKEN", min=1, max=2**63 - 1, help="As `users` lists it.")
    ],
    db: DatabaseOption = None,
) -> None:
    """End a token or an Atom link."""
    with _accounts(context, db) as accounts:
        accounts.remove_token(name, number)
    print(f"revoked token {number}")


@users.command()
def remove(context: typer.Context, name: NameArgument, db: DatabaseOption = None) -> None:
    """Delete an account with its tokens and its history."""
    with _accounts(context, db) as accounts:
        accounts.remove(name)
    print(f"removed {name}")


@contextmanager
def _accounts(context: typer.Context, db: Path | None) -> Iterator["Accounts"]:
    """--db may stand before or after the action. Either outranks the environment."""
    from polywire.newsroom.accounts import Accounts

    source = context.get_parameter_source("db")
    is_typed = source is not None and source.name == "COMMANDLINE"
    with open_newsroom(db if is_typed else context.obj) as room:
        yield Accounts(room.database)


def _new_password() -> str:
    """Never an option, which other users could see in the list of processes."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    if not (line := sys.stdin.readline()):
        raise InputError("give the password on standard input, or run this in a terminal")
    return line.rstrip("\r\n")
