"""`polywire languages`: which languages are alike, and which of them to label."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from polywire.errors import InputError
from polywire.languages.clustering import Clustering, cluster
from polywire.languages.svcca import View, project
from polywire.progress import log
from polywire.sources.language_vectors import find_language, read_uriel, read_vectors

MAX_LANGUAGES = 2000


def cluster_languages(
    languages: Iterable[str],
    *,
    k: int | None = None,
    with_data: Iterable[str] | None = None,
    learned: str | Path | None = None,
    syntax: str | Path | None = None,
) -> Clustering:
    """Cluster languages, given by any usual code or name, and find each cluster's centroid.

    Only languages `with_data` can be centroids. With a table of `learned` vectors the space is
    SVCCA's; without, it is that of the syntax features, which are URIEL's unless a file is named.
    """
    features = read_vectors(syntax) if syntax else read_uriel()
    labelled = None if with_data is None else _resolved(with_data, features)
    named = _resolved(languages, features)
    named |= {code: written for code, written in (labelled or {}).items() if code not in named}
    if len(named) > MAX_LANGUAGES:
        raise InputError(f"at most {MAX_LANGUAGES:,} languages can be clustered")
    # Sorted, so that ties do not depend on the order in which languages were given.
    codes = sorted(named)
    vectors = np.array([features[code] for code in codes])
    if learned:
        rows = read_vectors(learned).items()
        view = {find_language(code, features) or code: row for code, row in rows}
        if unused := [code for code in view if code not in features]:
            log.warning("learned vectors with no syntax features: %s", ", ".join(unused[:10]))
        vectors, correlations = project(vectors, features, view)
        shown = " ".join(f"{value:.2f}" for value in correlations)
        log.info("canonical correlations %s; %d dimensions kept", shown, vectors.shape[1])
    for code, vector in zip(codes, vectors, strict=True):
        if not vector.any():
            raise InputError(f"the vector of {named[code]!r} is all zeros")
    centroids = None if labelled is None else {named[code] for code in labelled}
    return cluster([named[code] for code in codes], vectors, k, centroids)


def _resolved(languages: Iterable[str], features: View) -> dict[str, str]:
    """Each language's code in `features`, and how it was first written."""
    lists = [languages] if isinstance(languages, str) else languages
    found: dict[str, str] = {}
    unknown = []
    for written in filter(None, (part.strip() for each in lists for part in each.split(","))):
        if code := find_language(written, features):
            found.setdefault(code, written)
        else:
            unknown.append(written)
    if unknown:
        raise InputError(f"no syntax features for {', '.join(map(repr, unknown[:10]))}")
    return found
