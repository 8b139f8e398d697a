"""The tone of posts and news, in any language."""
