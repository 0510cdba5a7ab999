"""The log: one JSON object a line, on standard error."""

import datetime
import json
import logging
import traceback


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.datetime.fromtimestamp(record.created, datetime.UTC).isoformat(),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An error's own text may quote a row or a request, so only its kind and place are kept.
            entry["error"] = type(error).__name__
            entry["traceback"] = traceback.format_tb(error.__traceback__)
        return json.dumps(entry)


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    logging.captureWarnings(True)
    for talkative in ("alembic", "httpx"):  # httpx logs URLs, and a webhook's can be a secret
        logging.getLogger(talkative).setLevel(logging.WARNING)
