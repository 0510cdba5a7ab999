"""Import, lists, searches and counts with a million boards, against the times that we promise."""

import random
import statistics
import time
from pathlib import Path

from watz_bench.row import Row
from watz_bench.simulator.fleet import cpu_seconds, servers
from watz_sdk.client import Client, Json
from watz_sdk.errors import WatzError
from watz_sdk.formats.keys import new_key, point_of

_IMPORT_SECONDS, _QUERY_MS = 120, 200
_SITES = ("bern", "lyon", "oslo", "graz", "turku", "porto", "ghent", "brno")
_FILTERS: dict[str, Json] = {
    "all": {},
    "status": {"status": "offline"},
    "rare-status": {"status": "refused"},
    "group": {"group": "line-7"},
    "group-and-status": {"group": "line-7", "status": "online"},
    "label": {"label": "site=Bern"},
    "search-every-name": {"search": "gate"},
    "search-an-eighth": {"search": "lyon"},
    "search-a-hundredth": {"search": "gate-042"},
    "search-one-name": {"search": "oslo-gate-0123458"},
    "search-digits": {"search": "1234"},
    "search-one-letter": {"search": "z"},
    "search-nothing": {"search": "no such board"},
}
_CONSOLE_CALLS: dict[str, tuple[str, Json]] = {
    "sorted-by-name": ("/v1/sorted-devices", {}),
    "sorted-by-time": ("/v1/sorted-devices", {"order": "last_seen"}),
    "sorted-search": ("/v1/sorted-devices", {"search": "turku"}),
    "census": ("/v1/census", {}),
}


def measure(boards: int = 1_000_000) -> list[Row]:
    with servers() as services, services.client() as client:

        def cpu() -> float:
            return cpu_seconds(services.verifier) + cpu_seconds(services.database.daemon)

        file = factory_list(services.home / "boards.csv", boards)
        started, used = time.monotonic(), cpu()
        if client.send("POST", "/v1/device-file", file)["endorsed"] != boards:
            raise WatzError("The import did not endorse every board.")
        rows = [
            Row("devices", "s", time.monotonic() - started, _IMPORT_SECONDS, "the import's limit"),
            Row("devices/import-cpu", "s of CPU", cpu() - used, _IMPORT_SECONDS, "the same"),
        ]
        for name, query in _FILTERS.items():
            page = max(
                _milliseconds(client, "/v1/devices", query | {"after": after})
                for after in (None, "c")
            )
            count = _milliseconds(client, "/v1/device-count", query)
            for kind, value in (("page", page), ("count", count)):
                rows.append(
                    Row(f"devices/{kind}-{name}", "ms", value, _QUERY_MS, "a query's limit")
                )
        for name, (path, query) in _CONSOLE_CALLS.items():
            value = _milliseconds(client, path, query)
            rows.append(Row(f"devices/{name}", "ms", value, _QUERY_MS, "a query's limit"))
        largest = _milliseconds(client, "/v1/devices", {"limit": 1000})
        return [*rows, Row("devices/page-of-1000", "ms", largest, _QUERY_MS, "a query's limit")]


def factory_list(path: Path, boards: int) -> Path:
    with path.open("w") as file:
        file.write("public_key,name,group\n")
        for number in range(boards):
            name = f"{_SITES[number % len(_SITES)]}-gate-{number:07}"
            file.write(f"{point_of(new_key()).hex()},{name},line-{random.randrange(100)}\n")
    return path


def _milliseconds(client: Client, path: str, query: Json) -> float:
    times = []
    for _ in range(5):
        started = time.monotonic()
        client.call("GET", path, **query)
        times.append(time.monotonic() - started)
    return 1000 * statistics.median(times)
