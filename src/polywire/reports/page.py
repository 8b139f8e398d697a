"""Templates filled in as one self-contained page, which can load nothing and send nothing."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from polywire.briefs.headlines import headline_of
from polywire.reports import display
from polywire.text.language import language_name


@cache
def environment() -> Environment:
    """The templates, with every value escaped and the filters that `macros.html` needs."""
    templates = Environment(
        loader=PackageLoader("polywire.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        counted=display.counted,
        direction=display.direction,
        headline=headline_of,
        language_name=language_name,
        moment=display.moment,
        period=display.period,
    )
    templates.tests.update(web_address=display.is_web_address)
    return templates


def render_page(template: str, *sheets: str, **values: object) -> str:
    """Fill a template that extends `page.html`. Only its own style and script may run."""
    static = files("polywire.reports") / "static"
    style = "".join((static / name).read_text("utf-8") for name in ("newspaper.css", *sheets))
    script = (static / "filter.js").read_text(encoding="utf-8")
    policy = (
        f"default-src 'none'; style-src {_hash_source(style)}; script-src {_hash_source(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    page = environment().get_template(template)
    return page.render(style=style, script=script, policy=policy, **values)


def _hash_source(code: str) -> str:
    return f"'sha256-{b64encode(sha256(code.encode()).digest()).decode()}'"
