"""Serve a page's own address with a hint of where the server is.

Without it Streamlit's client guesses, and every shared link logs two 404s in the browser's console.
"""

from collections.abc import Iterable
from pathlib import Path

import streamlit
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import Route

_HINT = '<head><script>window.__streamlit = {BACKEND_BASE_URL: new URL(".", location).href}</script>'


def routes(pages: Iterable[str]) -> list[Route]:
    index = (Path(streamlit.__file__).parent / "static" / "index.html").read_text().replace("<head>", _HINT, 1)

    async def serve(_request: Request) -> HTMLResponse:
        return HTMLResponse(index, headers={"Cache-Control": "no-cache"})

    return [Route(f"/{page.lower()}", serve) for page in pages]
