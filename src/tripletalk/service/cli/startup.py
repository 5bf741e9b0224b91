"""The order in which `serve` brings the service up, and what it tells the user meanwhile."""

import shlex
import shutil
import sys
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from urllib.parse import quote

from tripletalk.core.errors import Conflict, InvalidInput, Unavailable
from tripletalk.core.settings import Settings
from tripletalk.service.app import create_app
from tripletalk.service.cli.output import console, say
from tripletalk.service.cli.writes import describe_write
from tripletalk.service.files import ReadOptions
from tripletalk.service.importing import import_if_changed
from tripletalk.service.local import is_loopback, save_admin_key, signposted
from tripletalk.service.logs import configure_logging
from tripletalk.service.server import listen, serving
from tripletalk.store.records import WriteOptions
from tripletalk.store.store import Store, open_store
from tripletalk.workers.background import background_work

SAMPLE = "sample"
SAMPLE_FILE = Path(__file__).parents[1] / "sample.csv"
SAMPLE_QUESTIONS = ("What is the capital of Kenya?", "泰山有多高？")


def run_service(
    settings: Settings, host: str, port: int, imports: Sequence[tuple[Path, WriteOptions]], with_sample: bool
) -> None:
    """Runs until `KeyboardInterrupt`. `/healthz` answers from the start, and `/readyz` once chat does."""
    configure_logging(settings)
    with listen(host, port) as listener, closing(open_store(settings)) as store:
        address, port = listener.getsockname()[:2]
        admin_key = _admin_key(settings, store)
        app = create_app(settings, store, admin_key, on_loopback=is_loopback(address))
        with signposted(port, settings.data), serving(app, listener) as stopped:
            if with_sample:
                _import(store, SAMPLE_FILE, ReadOptions(domain=SAMPLE), WriteOptions(source=SAMPLE))
            for file, write in imports:
                _import(store, file, ReadOptions(), write)
            say("Loading the models. The first start downloads them, about 1.5 GB.")
            from tripletalk.chat.bot import Bot

            bot = Bot(store, settings)
            bot.load()
            with background_work(store, settings):
                app.state.context.chats.bot = bot
                has_sample = with_sample and bool(store.facts.page(limit=1, source=SAMPLE).items)
                say(*_welcome(settings, _url(address, port), admin_key, has_sample))
                stopped.wait()
    raise Unavailable("The HTTP server stopped. The log above says why.")


def _admin_key(settings: Settings, store: Store) -> str:
    if settings.admin_key:
        return settings.admin_key.get_secret_value()
    key = store.admin_key()
    save_admin_key(settings.data, key)
    return key


def _import(store: Store, file: Path, how: ReadOptions, write: WriteOptions) -> None:
    with console(stderr=True).status("Importing") as status:
        try:
            result = import_if_changed(store, file, how, write, lambda rows: status.update(f"Importing: {rows:,} rows"))
        except (Conflict, InvalidInput) as error:
            advice = "For the import options, serve without the file and use `tripletalk facts import`."
            raise InvalidInput(f"{error}\n{advice}") from None
    if result is None:
        say(f"{file.name} has not changed.")
    else:
        say(f"{file.name}:", *(f"  {line}" for line in [*result.read.summary, *describe_write(asdict(result))]))


def _url(address: str, port: int) -> str:
    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


def _welcome(settings: Settings, url: str, admin_key: str, with_sample: bool) -> list[str]:
    program = "tripletalk" if shutil.which("tripletalk") else sys.argv[0]
    command = shlex.quote(program) if url == settings.url else f"TRIPLETALK_URL={url} {shlex.quote(program)}"
    # A link that signs in is for a person at a terminal. A log file never gets the key.
    sign_in = f"/#key={quote(admin_key, safe='')}" if sys.stdout.isatty() else f"/  (sign in with: {command} key)"
    questions = [f'chat "{question}"' for question in SAMPLE_QUESTIONS] if with_sample else ["chat"]
    removal = [f"facts delete --source {SAMPLE}"] if with_sample else []
    return [
        "",
        "Tripletalk is ready.",
        f"  Console    {url}{sign_in}",
        f"  API        {url}/docs",
        f"  Data       {settings.data}",
        "",
        "In another terminal, try:",
        *(f"  {command} {rest}" for rest in [*questions, "facts import YOUR_FILE.xlsx --dry-run", *removal]),
        "",
    ]
