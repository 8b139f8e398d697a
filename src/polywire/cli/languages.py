"""`polywire languages`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polywire.cli.display import deliver, printable
from polywire.cli.table_options import OutputOption

if TYPE_CHECKING:
    import polars as pl

    from polywire.languages.clustering import Clustering

commands = typer.Typer()


@commands.command()
def languages(
    codes: Annotated[
        list[str], typer.Argument(metavar="CODE...", help="Codes or names: de, swh, pt-BR, Tamil.")
    ],
    k: Annotated[
        int | None,
        typer.Option("-k", "--clusters", help="How many. [default: by the best silhouette]"),
    ] = None,
    with_data: Annotated[
        list[str] | None,
        typer.Option(metavar="CODES", help="Only these can be centroids, such as hi,es,vi."),
    ] = None,
    learned: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Learned vectors, a row a language, to fuse by SVCCA."),
    ] = None,
    syntax: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Syntax features. [default: URIEL's]")
    ] = None,
    output: OutputOption = None,
) -> None:
    """Cluster languages, and name the centroid of each cluster: the best one to label."""
    from polywire.batch.languages import cluster_languages

    found = cluster_languages(codes, k=k, with_data=with_data, learned=learned, syntax=syntax)
    if output:
        deliver(_table(found), output)
    else:
        _show(found)


def _table(found: "Clustering") -> "pl.DataFrame":
    import polars as pl

    from polywire.text.language import language_name

    vectors = dict(zip(found.languages, found.vectors.tolist(), strict=True))
    return pl.DataFrame(
        {
            "lang": lang,
            "name": language_name(lang),
            "cluster": number,
            "is_centroid": lang == cluster.centroid,
            "vector": vectors[lang],
        }
        for number, cluster in enumerate(found.clusters, 1)
        for lang in cluster.members
    )


def _show(found: "Clustering") -> None:
    from polywire.languages.dendrogram import draw
    from polywire.text.language import language_name

    labels = {}
    for number, cluster in enumerate(found.clusters, 1):
        centroid = f"centroid {cluster.centroid}" if cluster.centroid else "no member has data"
        print(printable(f"cluster {number} ({centroid}): {', '.join(cluster.members)}"))
        for lang in cluster.members:
            name = " ".join(dict.fromkeys((language_name(lang), lang)))
            labels[lang] = printable(f"{'* ' * (lang == cluster.centroid)}{name} [{number}]")
    print()
    for line in draw(found.linkage, [labels[lang] for lang in found.languages]):
        print(line.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))
    print(f"\nthe last join is at cosine distance {found.linkage[-1, 2]:.2f}")
    if found.silhouettes:
        scores = (f"{k}: {score:.2f}" for k, score in found.silhouettes.items())
        print(f"silhouette by k: {', '.join(scores)}")
