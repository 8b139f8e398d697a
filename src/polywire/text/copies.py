"""Telling that two addresses show one page."""

from urllib.parse import parse_qsl, urlencode, urlsplit

_TRACKING = ("utm_", "fbclid", "gclid", "yclid", "mc_cid", "mc_eid", "at_medium", "at_campaign")


def page_key(url: str) -> str:
    """Equal for addresses of one page. Empty for no address, or a site's front page."""
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        return ""
    query = [pair for pair in parse_qsl(parts.query, True) if not pair[0].startswith(_TRACKING)]
    # The fragment stays: live blogs and single-page sites tell their entries apart by it.
    page = (parts.path.rstrip("/"), urlencode(sorted(query)), parts.fragment)
    if not parts.netloc or not any(page):
        return ""
    return "{}{}?{}#{}".format(parts.netloc.lower().removeprefix("www."), *page)
