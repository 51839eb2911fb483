"""Who may come in, and the headers that keep pages from leaking."""

import hmac
import ipaddress
from contextlib import suppress
from dataclasses import dataclass

from starlette.requests import Request

INVITATION = "invitation"
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; media-src 'self'; "
    "img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_OF_PROXIES = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return host.lower() == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    return False


@dataclass(frozen=True)
class Door:
    secret: str
    is_open_here: bool  # to browsers on this machine

    def is_local(self, request: Request) -> bool:
        """A proxy or a tunnel makes anyone's request come from this machine, but says so."""
        host = request.headers.get("host", "")
        name = host if host.endswith("]") else host.rsplit(":", 1)[0]
        is_direct = is_loopback(name) and not any(k in request.headers for k in _OF_PROXIES)
        return self.is_open_here and is_direct

    def is_invited(self, secret: str | None) -> bool:
        return hmac.compare_digest((secret or "").encode(errors="replace"), self.secret.encode())
