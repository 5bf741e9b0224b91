"""The commands' connection to a running server."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import httpx

from tripletalk.core.errors import InvalidInput, TripletalkError, Unavailable
from tripletalk.core.settings import load_settings
from tripletalk.service.local import find_admin_key, host_of, is_loopback

PAGE_SIZE = 1_000


class Client:
    def __init__(self) -> None:
        settings = load_settings()
        self._url = settings.url
        key = find_admin_key(settings) or (settings.chat_key and settings.chat_key.get_secret_value())
        self._http = httpx.Client(
            base_url=settings.url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            # A large import takes minutes.
            timeout=httpx.Timeout(None, connect=10),
            # A proxy named in the environment must not see a local server's key.
            trust_env=not is_loopback(host_of(settings.url)),
        )

    def call(self, method: str, path: str, body: Mapping[str, Any] | None = None, **query: Any) -> Any:
        content = None if body is None else json.dumps(given(body))
        return self.send(
            method, path, params=given(query), content=content, headers={"Content-Type": "application/json"}
        )

    def send(self, method: str, path: str, **request: Any) -> Any:
        with self.stream(method, path, **request) as response:
            return self._json_of(response)

    def page(self, path: str, limit: int, **query: Any) -> dict[str, Any]:
        """The first `limit` items of a list as one page, however many requests that takes."""
        items: list[Any] = []
        cursor = None
        while True:
            page = self.call("GET", path, limit=min(limit - len(items), PAGE_SIZE), cursor=cursor, **query)
            items, cursor = items + page["items"], page["next"]
            if cursor is None or len(items) >= limit:
                return {"items": items, "next": cursor}

    @contextmanager
    def stream(self, method: str, path: str, **request: Any) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(method, path, **request) as response:
                if not response.is_success:
                    raise self._refusal(response)
                yield response
        except UnicodeEncodeError:
            raise InvalidInput("An argument is not valid Unicode.") from None
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            advice = "Start it with `tripletalk serve`, or set TRIPLETALK_URL."
            raise Unavailable(f"No server answers at {self._url} ({error}). {advice}") from None
        except httpx.TransportError as error:
            raise Unavailable(f"The connection to {self._url} broke: {error}") from None

    def _refusal(self, response: httpx.Response) -> TripletalkError:
        if response.status_code == 401:
            advice = "Set TRIPLETALK_ADMIN_KEY, or point TRIPLETALK_DATA at the server's data folder."
            return TripletalkError(f"The server at {self._url} needs its key. {advice}")
        match self._json_of(response):
            case {"error": {"message": str(message)}}:
                return TripletalkError(message)
        return self._stranger(response)

    def _json_of(self, response: httpx.Response) -> Any:
        try:
            return json.loads(response.read())
        except ValueError:
            raise self._stranger(response) from None

    def _stranger(self, response: httpx.Response) -> TripletalkError:
        return Unavailable(f"The answer from {self._url} (status {response.status_code}) is not Tripletalk's.")


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
