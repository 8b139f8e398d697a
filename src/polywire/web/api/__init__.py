"""The JSON API."""

from polywire.web.api import feeds, health, items, readers, site_users, stateless, stories

ROUTERS = [part.router for part in (items, stories, readers, site_users, feeds, stateless, health)]
