"""What one replica counts, for Prometheus."""

from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_SECONDS = (0.002, 0.01, 0.05, 0.2, 1, 5, 30)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"watz_{name}", meaning, labels, registry=registry)

        def gauge(name: str, meaning: str, *labels: str) -> Gauge:
            return Gauge(f"watz_{name}", meaning, labels, registry=registry)

        requests = Histogram(
            "watz_request_seconds",
            "Time to answer a request",
            ("route", "status"),
            buckets=_SECONDS,
            registry=registry,
        )
        self._requests = cache(requests.labels)
        attestations = counter("attestations", "Appraisals", "purpose", "verdict")
        self.attestations = cache(attestations.labels)
        self.messages = counter("board_messages", "Messages from boards", "subject", "outcome")
        self.publications = counter("publications", "What apps have published", "verdict")
        self.deliveries = counter("webhook_attempts", "Calls to webhooks", "outcome")
        self.waiting = gauge("board_messages_waiting_bytes", "Received, and not yet handled")
        self.connected = gauge("gateway_connected", "1 while the broker is connected")
        self.devices = gauge("devices", "Boards of the whole fleet", "status")

    def note_request(self, route: str, status: int, seconds: float) -> None:
        self._requests(route, status).observe(seconds)
