"""Keeps the pages of other sites from using the server through a visitor's browser.

CORS alone would only hide the answer from such a page. Here the request is refused unread.
"""

import re
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

import mstlink

_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://([a-z0-9_.-]+|\[[0-9a-f:.]+\])(:[0-9]{1,5})?")
_DEFAULT_PORT = re.compile(r"(http://.*):80|(https://.*):443")
# No other site can point one of these at this machine.
_LOCAL_HOST = re.compile(r"(.*\.)?localhost|[0-9.]+|\[.*\]")


def origin_of(text: str) -> str:
    """The value of --allow-origin, as a browser spells it."""
    origin = text.lower().removesuffix("/")
    if origin != "*" and not _ORIGIN.fullmatch(origin):
        raise mstlink.UsageError(
            f"--allow-origin is {text!r}. Give a scheme and a host with no path, such as "
            "https://example.org or http://localhost:3000, or * for all."
        )
    if match := _DEFAULT_PORT.fullmatch(origin):
        return match[1] or match[2]
    return origin


class OriginCheck:
    def __init__(self, app: ASGIApp, allowed: Collection[str], is_loopback: bool) -> None:
        self.app = app
        self.allowed = allowed
        self.hosts = {urlsplit(origin).hostname for origin in allowed}
        self.is_loopback = is_loopback

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        cause = None if "*" in self.allowed else self._objection(scope)
        app = self.app if cause is None else PlainTextResponse(cause + "\n", 403)
        await app(scope, receive, send)

    def _objection(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "localhost").lower()
        name = re.sub(r":[0-9]*$", "", host)
        # DNS rebinding: a site points its own name at 127.0.0.1, to pass for the same origin.
        if self.is_loopback and not _LOCAL_HOST.fullmatch(name) and name not in self.hosts:
            return (
                f"This server is for its own machine, and was called as {name[:60]!r}. If that is "
                "your proxy, name its origin with --allow-origin."
            )
        origin, site = headers.get("origin"), headers.get("sec-fetch-site")
        if origin in self.allowed or site in ("same-origin", "none"):
            return None
        if site is None and (origin is None or origin.partition("://")[2] == host):
            return None  # not a browser, or one that says no more of a page on plain HTTP
        if origin is None and scope["path"] == "/":
            return None  # a link to the page
        page = "another origin" if origin is None else repr(origin[:100])
        return f"A page from {page} may not call this server. Name its origin with --allow-origin."
