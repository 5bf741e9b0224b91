"""How the commands on a machine find its servers' data folders and admin keys."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock, Timeout
from platformdirs import user_state_path

from tripletalk.core.errors import Conflict
from tripletalk.core.settings import Settings

KEY_FILE = "admin.key"


def address_of(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    address = address_of(host)
    return address.is_loopback if address else host == "localhost"


def host_of(url: str) -> str:
    """The lower-case host name, or "" if the URL is malformed."""
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def save_admin_key(data: Path, key: str) -> None:
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A temporary file is readable by its owner only from the start.
    with tempfile.NamedTemporaryFile("w", dir=data, delete=False) as file:
        file.write(key + "\n")
    os.replace(file.name, data / KEY_FILE)


@contextmanager
def signposted(port: int, data: Path) -> Iterator[None]:
    """Tell this machine's commands that the server on this port uses this data folder."""
    signpost = _signpost(port)
    with ExitStack() as stack:
        # Neither folder has to be writable where the database is elsewhere.
        with suppress(OSError):
            stack.enter_context(FileLock(data / f"server-{port}.lock", blocking=False))
        with suppress(OSError):
            signpost.parent.mkdir(parents=True, exist_ok=True)
            signpost.write_bytes(bytes(data.resolve()))
            stack.callback(signpost.unlink, missing_ok=True)
        yield


def require_no_server(data: Path) -> None:
    for lock in data.glob("server-*.lock"):
        try:
            FileLock(lock, blocking=False).acquire().lock.release()
        except Timeout:
            raise Conflict(f"A server is running on {data}. Stop it first.") from None


def find_admin_key(settings: Settings) -> str | None:
    """The key for the server at `settings.url`. A key read from disk never goes to another machine."""
    if settings.admin_key:
        return settings.admin_key.get_secret_value()
    key_file = local_data(settings) / KEY_FILE
    return key_file.read_text().strip() if is_loopback(host_of(settings.url)) and key_file.exists() else None


def local_data(settings: Settings) -> Path:
    """The data folder that was named, or else that of the server running at `settings.url`, or else the default."""
    signpost = _signpost(urlsplit(settings.url).port or 80)
    if "data" not in settings.model_fields_set and is_loopback(host_of(settings.url)) and signpost.exists():
        return Path(os.fsdecode(signpost.read_bytes()))
    return settings.data


def _signpost(port: int) -> Path:
    return user_state_path("tripletalk") / "servers" / str(port)
