"""Python values to polars columns and polars columns to text, without changing a value."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, time
from typing import Any

import polars as pl

# An object with more keys is a lookup table, and a field for each key would take quadratic memory.
_MAX_FIELDS = 256
_MAX_EXACT_FLOAT = 2**53
_SIMPLE: dict[type, pl.DataType] = {
    str: pl.String(),
    bool: pl.Boolean(),
    float: pl.Float64(),
    bytes: pl.Binary(),
    date: pl.Date(),
    time: pl.Time(),
}


def to_column(name: str, values: Sequence[Any]) -> pl.Series:
    """A column of the values' own type, or of text where they have no type in common."""
    dtype = _common_type(values)
    if dtype is None:
        values, dtype = [to_text(value) for value in values], pl.String()
    try:
        return pl.Series(_well_formed(name), values, dtype)
    except (UnicodeEncodeError, TypeError):
        return pl.Series(_well_formed(name), [_well_formed(to_text(v)) for v in values], pl.String)


def _common_type(values: Sequence[Any]) -> pl.DataType | None:
    types = set(map(type, values)) - {type(None)}
    if not types:
        return pl.Null()
    if len(types) == 1 and (simple := _SIMPLE.get(next(iter(types)))):
        return simple
    present = [value for value in values if value is not None]
    if types == {int}:
        return pl.Int64() if max(map(abs, present)) < 2**63 else None
    if types == {int, float}:
        exact = all(abs(value) <= _MAX_EXACT_FLOAT for value in present if type(value) is int)
        return pl.Float64() if exact else None
    if all(issubclass(kind, datetime) for kind in types):
        zones = {value.tzinfo and "UTC" for value in present}
        return pl.Datetime("us", zones.pop()) if len(zones) == 1 else None
    if types == {list}:
        inner = _common_type([item for value in present for item in value])
        return None if inner is None else pl.List(inner)
    if types == {dict}:
        return _struct_type(present)
    return None


def _struct_type(objects: list[dict[Any, Any]]) -> pl.DataType | None:
    keys = dict.fromkeys(key for value in objects for key in value)
    if not 0 < len(keys) <= _MAX_FIELDS or not all(isinstance(key, str) for key in keys):
        return None
    fields = {}
    for key in keys:
        if (dtype := _common_type([value.get(key) for value in objects])) is None:
            return None
        fields[key] = dtype
    return pl.Struct(fields)


def _well_formed(text: Any) -> Any:
    """Half a surrogate pair, left where an emoji was cut in two, becomes U+FFFD."""
    return text and text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def to_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float) and math.isnan(value):
        return None
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=to_text, skipkeys=True)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, float) and value.is_integer() and abs(value) <= _MAX_EXACT_FLOAT:
        return str(int(value))
    return str(value)


def as_text(column: pl.Series) -> pl.Series:
    """Any column as text: whole numbers with no point, times in ISO 8601, nested values as JSON."""
    dtype = column.dtype
    if dtype.is_integer() or dtype in (pl.String, pl.Null, pl.Categorical, pl.Enum):
        return column.cast(pl.String)
    if isinstance(dtype, pl.Datetime):
        if dtype.time_zone is None:
            return column.dt.to_string("%Y-%m-%dT%H:%M:%S%.f")
        return column.dt.convert_time_zone("UTC").dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ")
    return pl.Series(column.name, [to_text(value) for value in column.to_list()], pl.String)


def common_schema(schemas: Iterable[Mapping[str, pl.DataType]]) -> dict[str, pl.DataType]:
    """Every column of several tables, in order of appearance, with a type that holds them all."""
    seen: dict[str, list[pl.DataType]] = {}
    for schema in schemas:
        for name, dtype in schema.items():
            seen.setdefault(name, []).append(dtype)
    return {name: _widest(dtypes) or pl.String() for name, dtypes in seen.items()}


def _widest(dtypes: Sequence[Any]) -> pl.DataType | None:
    distinct: list[Any] = []
    for dtype in dtypes:
        if dtype != pl.Null and dtype not in distinct:
            distinct.append(dtype)
    if len(distinct) <= 1:
        return distinct[0] if distinct else pl.Null()
    if all(dtype.is_float() or dtype.is_integer() for dtype in distinct):
        empty = [pl.DataFrame(schema={"number": dtype}) for dtype in distinct]
        return pl.concat(empty, how="vertical_relaxed").dtypes[0]
    if all(isinstance(dtype, pl.List) for dtype in distinct):
        inner = _widest([dtype.inner for dtype in distinct])
        return None if inner is None else pl.List(inner)
    if all(isinstance(dtype, pl.Struct) for dtype in distinct):
        return pl.Struct(common_schema(dtype.to_schema() for dtype in distinct))
    return None


def conform(frame: pl.DataFrame, schema: Mapping[str, pl.DataType]) -> pl.DataFrame:
    """The frame with exactly the columns of a `common_schema`."""
    columns = []
    for name, dtype in schema.items():
        if name not in frame:
            columns.append(pl.Series(name, dtype=dtype).clear(frame.height))
        elif frame[name].dtype == dtype:
            columns.append(frame[name])
        elif dtype == pl.String:
            columns.append(as_text(frame[name]))
        elif dtype.is_nested():
            columns.append(pl.Series(name, frame[name].to_list(), dtype, strict=False))
        else:
            columns.append(frame[name].cast(dtype))
    return pl.DataFrame(columns)


def stack(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """One table of frames whose columns may differ."""
    if len(frames) == 1:
        return frames[0]
    schema = common_schema(frame.schema for frame in frames)
    return pl.concat([conform(frame, schema) for frame in frames])
