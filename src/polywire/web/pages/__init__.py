"""The pages of the reader."""

from polywire.web.pages import account, atom, feeds, news, reference, search, settings, story

ROUTERS = [part.router for part in (news, story, search, atom, feeds, settings, account, reference)]
