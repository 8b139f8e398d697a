"""Articles with their vectors: what every ranker reads."""

from dataclasses import dataclass
from functools import cached_property

from polywire.recommend.news import News
from polywire.recommend.topics import topic_vectors
from polywire.records import Floats


@dataclass(frozen=True)
class Catalogue:
    """An article without text has zero vectors."""

    news: News
    raw: Floats
    """As the encoder gives them."""
    vectors: Floats
    """Unit rows, centred for each language."""
    headlines: Floats
    """The same for titles alone, or `vectors` again where those were not encoded."""
    holds_stories: bool = False
    """A story's vector is a mean of articles already, and is not smoothed again."""

    def __len__(self) -> int:
        return len(self.news)

    @cached_property
    def topics(self) -> Floats:
        return self.vectors if self.holds_stories else topic_vectors(self.news, self.vectors)
