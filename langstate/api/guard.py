"""One check before pages, API, downloads and websocket: only this machine's own pages get in."""

import re
from ipaddress import IPv6Address, ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_HOST = re.compile(r"\[?(.*?)\]?(?::\d+)?")
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
_SAFETY = {
    # Whatever text ends up on a page, the browser loads nothing from another host.
    "content-security-policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; "
    "frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_SAFETY)
                headers.setdefault("cache-control", "no-cache")
            await send(message)

        if scope["type"] == "lifespan" or not (reason := _refusal(scope)):
            await self._app(scope, receive, send_safely)
        elif scope["type"] == "websocket":
            await WebSocketClose(1008, reason)(scope, receive, send)
        else:
            await PlainTextResponse(reason, 403)(scope, receive, send)


def _refusal(scope: Scope) -> str | None:
    headers = Headers(scope=scope)
    client, host = scope.get("client"), headers.get("host", "").lower()
    if not (client and _is_loopback(client[0])) or any(h in headers for h in _PROXY_HEADERS):
        return "LangState Review only serves the machine that it runs on."
    if not ((name := _HOST.fullmatch(host)) and (name[1] == "localhost" or _is_loopback(name[1]))):
        return "Unknown host name. Use localhost or 127.0.0.1."
    if headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
        return "Requests from other sites are refused."
    return None


def _is_loopback(text: str) -> bool:
    try:
        address = ip_address(text)
    except ValueError:
        return False
    mapped = address.ipv4_mapped if isinstance(address, IPv6Address) else None
    return (mapped or address).is_loopback
