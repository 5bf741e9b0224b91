"""Log lines, as text for people or as JSON for collectors."""

import json
import logging
from contextvars import ContextVar
from datetime import UTC, datetime

from tripletalk.core.settings import Settings

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class StructuredFormatter(logging.Formatter):
    """Adds the current request's id, and the record's `extra={"fields": {...}}`."""

    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        head = {"time": time, "level": record.levelname, "logger": record.name, "event": super().format(record)}
        fields = getattr(record, "fields", {}) | ({"request_id": request_id.get()} if request_id.get() else {})
        if self._as_json:
            return json.dumps(head | fields)
        return " ".join([*head.values(), *(f"{name}={value}" for name, value in fields.items())])


def configure_logging(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(StructuredFormatter(as_json=settings.log_format == "json"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("tripletalk").setLevel(logging.INFO)
