"""What holds no data: the API's reference, made from its OpenAPI schema, and the static files."""

import re
from collections import defaultdict
from http import HTTPStatus
from typing import Any

from fastapi import APIRouter
from markupsafe import Markup, escape
from starlette.exceptions import HTTPException
from starlette.responses import PlainTextResponse, Response

from polywire.web.rendering import render, static_files
from polywire.web.site import Anyone, runs_in

router = APIRouter()

# Pages ask for a file with a hash of its content, so it never has to be asked for again.
_FOR_GOOD = {"Cache-Control": "public, max-age=31536000, immutable"}


@router.get("/static/{name}")
async def static_file(name: str) -> Response:
    if name not in static_files():
        raise HTTPException(HTTPStatus.NOT_FOUND)
    content, kind = static_files()[name]
    return Response(content, headers=_FOR_GOOD, media_type=kind)


@router.get("/robots.txt")
async def robots() -> Response:
    return PlainTextResponse("User-agent: *\nDisallow: /\n")


@router.get("/docs")
@runs_in("reading")
def reference_page(visit: Anyone) -> Response:
    schema = visit.request.app.openapi()
    groups, bodies = defaultdict(list), set()
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            groups[operation["tags"][0]].append((method.upper(), path, operation))
            for body in operation.get("requestBody", {}).get("content", {}).values():
                bodies.add(body["schema"]["$ref"].rpartition("/")[2])
    shapes: dict[str, Any] = schema["components"]["schemas"]
    return render(
        visit, "reference.html", groups=groups, shapes=shapes, bodies=bodies, with_code=_with_code
    )


def _with_code(text: str) -> Markup:
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))
