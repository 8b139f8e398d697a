"""A report's figures. Each column `x` has a twin `x_before` if there is a period before."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

import polars as pl

from polywire.briefs.headlines import headline_of
from polywire.reports.analyst.mentions import Mention
from polywire.reports.analyst.scope import Scope, Topic
from polywire.reports.timeline import Axis
from polywire.text.language import language_name

_IS_CURRENT = pl.col("period") == "current"
_OUTLET = pl.col("source").str.to_lowercase()


def item_table(mentions: Sequence[Mention], scope: Scope, topic: Topic) -> pl.DataFrame:
    def own(field: str) -> pl.Series:
        return pl.Series([getattr(m.article, field) or None for m in mentions], dtype=pl.String)

    def text(values: Sequence[str | None]) -> pl.Series:
        return pl.Series(values, dtype=pl.String)

    columns = {
        "id": own("id"),
        "period": text(["current" if scope.is_current(m.time) else "before" for m in mentions]),
        "published": pl.Series([m.time for m in mentions], dtype=pl.Datetime("us", "UTC")),
        **{field: own(field) for field in ("kind", "lang", "source", "url")},
        "headline": text([headline_of(m.article) for m in mentions]),
        "story": pl.Series([m.story for m in mentions], dtype=pl.Int64),
        "is_copy": pl.Series([m.is_copy for m in mentions], dtype=pl.Boolean),
        "sentiment": text([m.tone.label if m.tone else None for m in mentions]),
        "tone": pl.Series(
            [m.tone.polarity if m.tone else None for m in mentions], dtype=pl.Float64
        ),
    }
    if topic.names:
        columns["evidence"] = text(["\n".join(topic.evidence(m.article)) for m in mentions])
    return pl.DataFrame(columns).sort("published", nulls_last=True, maintain_order=True)


@dataclass(frozen=True)
class Tables:
    items: pl.DataFrame
    labels: Sequence[str]
    scope: Scope

    def summary(self) -> pl.DataFrame:
        more = {
            "copies": pl.col("is_copy").sum(),
            "stories": pl.col("story").drop_nulls().n_unique(),
            "sources": _OUTLET.drop_nulls().n_unique(),
            "languages": pl.col("lang").filter(pl.col("lang") != "und").n_unique(),
        }
        return self._compared(self.items, ["kind"], **more).sort("kind")

    def languages(self) -> pl.DataFrame:
        found = self._compared(self.items, ["kind", "lang"])
        names = pl.Series("language", map(language_name, found["lang"]), dtype=pl.String)
        return found.insert_column(2, names)

    def outlets(self) -> pl.DataFrame:
        named = self.items.drop_nulls("source").with_columns(pl.col("source").first().over(_OUTLET))
        return self._compared(named, ["kind", "source"])

    def stories(self, kind: str) -> pl.DataFrame:
        """Those with coverage in the period, by its amount and then by its number of sources."""
        linked = self.items.filter(pl.col("kind") == kind).drop_nulls("story")
        found = self._compared(linked, ["story"], sources=_OUTLET.drop_nulls().n_unique())
        others = self.items.filter(_IS_CURRENT, pl.col("kind") != kind)
        if others.height:
            reactions = others.group_by("story").len("reactions")
            found = found.join(reactions, "story", "left", maintain_order="left")
            found = found.with_columns(pl.col("reactions").fill_null(0))
        current = found.filter(pl.col("items") > 0)
        return current.sort("items", "sources", descending=True, maintain_order=True)

    def volume(self, axis: Axis | None) -> pl.DataFrame:
        """A row for each step of the axis, empty ones too. The period before is laid over it."""
        if axis is None:
            return pl.DataFrame(schema={"kind": pl.String, "from": pl.Datetime("us", "UTC")})
        shift = self.scope.before.length if self.scope.before else timedelta(0)
        when = pl.col("published") + pl.when(_IS_CURRENT).then(timedelta(0)).otherwise(shift)
        place = (when - axis.start).dt.total_seconds() // int(axis.step.total_seconds())
        found = self._compared(self.items.with_columns(place=place), ["kind", "place"])
        starts = [axis.start + step * axis.step for step in range(axis.size)]
        steps = pl.DataFrame({"place": range(axis.size), "from": starts})
        grid = self.items.select("kind").unique().join(steps, how="cross")
        filled = grid.join(found, ["kind", "place"], "left").sort("kind", "place").drop("place")
        return filled.with_columns(pl.col(pl.Int64).fill_null(0))

    def _compared(self, items: pl.DataFrame, keys: list[str], **more: pl.Expr) -> pl.DataFrame:
        """For each value of the keys: how many items, their mean tone, and each label's number."""
        counts = {"items": pl.len(), **more}
        labelled = {count_column(x): (pl.col("sentiment") == x).sum() for x in self.labels}
        figures = {name: count.cast(pl.Int64) for name, count in (counts | labelled).items()}
        figures["tone"] = pl.col("tone").mean().round(3)
        found = items.filter(_IS_CURRENT).group_by(keys).agg(**figures)
        suffixes = ["", "_before"] if self.scope.before else [""]
        if self.scope.before:
            before = items.filter(~_IS_CURRENT).group_by(keys).agg(**figures)
            found = found.join(before, keys, "full", suffix="_before", coalesce=True)
        names = [name + suffix for name in (*counts, "tone", *labelled) for suffix in suffixes]
        sizes = [-pl.col(f"items{suffix}") for suffix in suffixes]
        found = found.with_columns(pl.col(pl.Int64).exclude(keys).fill_null(0))
        return found.select(*keys, *names).sort(*sizes, *keys)


def count_column(label: str) -> str:
    return f"{label}_items"
