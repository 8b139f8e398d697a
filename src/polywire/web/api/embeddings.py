"""Embeddings in the form of OpenAI's API."""

import asyncio
from base64 import b64encode
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field, field_validator

from polywire.errors import InputError
from polywire.web import limits
from polywire.web.api.models import Given, Text
from polywire.web.site import Anyone

router = APIRouter(tags=["Embeddings"])


class EmbeddingRequest(BaseModel):
    """Other fields, such as `user`, are passed over."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    input: list[Text] = Field(min_length=1, max_length=limits.EMBEDDING_INPUTS)
    """One text or several. Each is cut at the model's length."""
    model: str | None = None
    """Passed over: a request cannot choose the model. The answer names the one used."""
    encoding_format: Literal["float", "base64"] | None = None
    dimensions: int | None = None
    """If given, it must be the model's."""

    @field_validator("input", mode="before", json_schema_input_type=str | list[str])
    @classmethod
    def _as_list(cls, given: object) -> object:
        if isinstance(given, list) and given and isinstance(given[0], int | list):
            raise ValueError("send texts, since token ids belong to another model's vocabulary")
        return [given] if isinstance(given, str) else given


class Vector(Given):
    object: Literal["embedding"] = "embedding"
    index: int
    embedding: list[float] | str
    """Of unit length; in base64, as little-endian float32."""


class Usage(Given):
    prompt_tokens: int
    total_tokens: int


class Embeddings(Given):
    object: Literal["list"] = "list"
    data: list[Vector]
    model: str
    usage: Usage


@router.post("/v1/embeddings")
async def embed(visit: Anyone, body: EmbeddingRequest) -> Embeddings:
    """The vectors of `polywire embed`, from the newsroom's model, for any OpenAI client."""
    found = await asyncio.wrap_future(visit.site.embedding.submit(body.input))
    if body.dimensions not in (None, width := found.vectors.shape[1]):
        raise InputError(f"dimensions: this model's vectors have {width}, and cannot be cut")
    as_text = body.encoding_format == "base64"
    rows = (b64encode(row).decode() if as_text else row.tolist() for row in found.vectors)
    return Embeddings(
        data=[Vector(index=index, embedding=row) for index, row in enumerate(rows)],
        model=found.model,
        usage=Usage(prompt_tokens=found.tokens, total_tokens=found.tokens),
    )
