"""Serve a page's own address with `deep_link.js`, which must run before Streamlit's client does."""

from collections.abc import Iterable
from pathlib import Path

import streamlit
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import Route


def routes(pages: Iterable[str]) -> list[Route]:
    script = Path(__file__).with_name("deep_link.js").read_text()
    index = (Path(streamlit.__file__).parent / "static" / "index.html").read_text()
    index = index.replace("<head>", f"<head><script>{script}</script>", 1)

    async def serve(_request: Request) -> HTMLResponse:
        return HTMLResponse(index, headers={"Cache-Control": "no-cache"})

    return [Route(f"/{page.lower()}", serve) for page in pages]
