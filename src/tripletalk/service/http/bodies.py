"""Reading a request's body: within its limit, and with numbers as they were written."""

import asyncio
import json
import time
from collections.abc import AsyncGenerator
from typing import Any, NoReturn, Self

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

MEGABYTE = 2**20
# A body that trickles in would hold its connection for ever.
GRACE_SECONDS, SLOWEST_RATE = 60.0, 2000


class WrittenNumber(float):
    """A JSON number that remembers its spelling, so that the value 1.10 is not stored as 1.1."""

    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        return number


class BoundedRequest(Request):
    """Raises `HTTPException` only: FastAPI would replace any other error's message with a vague one."""

    def __init__(self, request: Request, limit: int) -> None:
        super().__init__(request.scope, request.receive)
        self._limit = limit

    async def stream(self) -> AsyncGenerator[bytes, None]:
        self._check_size(int(self.headers.get("content-length", 0)))
        size, chunks, started = 0, super().stream(), time.monotonic()
        try:
            while True:
                async with asyncio.timeout(started + GRACE_SECONDS + size / SLOWEST_RATE - time.monotonic()):
                    chunk = await anext(chunks, None)
                if chunk is None:
                    break
                size += len(chunk)
                self._check_size(size)
                yield chunk
        except TimeoutError:
            raise HTTPException(408, f"The body came more slowly than {SLOWEST_RATE} bytes a second.") from None
        except ClientDisconnect:
            raise HTTPException(400, "The body was cut off.") from None

    async def body(self) -> bytes:
        body = await super().body()
        if body and self.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            raise HTTPException(415, "Send the body as JSON, with the header 'Content-Type: application/json'.")
        return body

    async def json(self) -> Any:
        try:
            text = (await self.body()).decode("utf-8-sig")
            return json.loads(text, parse_float=WrittenNumber, parse_int=_integer, parse_constant=_refuse)
        except UnicodeDecodeError as error:
            raise HTTPException(400, f"The body is not valid UTF-8, at byte {error.start}.") from None
        except ValueError as error:
            raise HTTPException(400, f"The body is not valid JSON: {error}.") from None
        except RecursionError:
            raise HTTPException(400, "The body's JSON is nested too deeply.") from None

    def _check_size(self, size: int) -> None:
        if size > self._limit:
            raise HTTPException(413, f"The body is larger than this call's limit of {self._limit // MEGABYTE} MB.")


def _integer(text: str) -> int | WrittenNumber:
    return int(text) if len(text) < 20 and text != "-0" else WrittenNumber(text)


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a JSON value")
