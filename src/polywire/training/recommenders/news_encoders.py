"""An article's sentence vector and tags to one vector."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from polywire.recommend.network import Vocabulary
from polywire.training.recommenders.attention import AdditiveAttention, silent

# Room for what LaBSE's vectors hold, and divisible by MINS's six channels.
WIDTH = 288
# That of the Wikidata embeddings which come with MIND.
ENTITY_WIDTH = 100
_DROPOUT = 0.2


class Articles(NamedTuple):
    """A row each: two sentence vectors, and the numbers of its tags, of which 0 is none."""

    text: Tensor
    headline: Tensor
    category: Tensor
    subcategory: Tensor
    entities: Tensor


class NewsEncoder(nn.Module):
    """LFRec's: the sentence vector, through a linear layer that starts as `axes`.

    The paper's has no such layer, and so nothing to train on a frozen backbone.
    """

    def __init__(self, axes: Tensor, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.text = _projection(axes)

    def forward(
        self,
        text: Tensor,
        headline: Tensor,
        category: Tensor,
        subcategory: Tensor,
        entities: Tensor,
    ) -> Tensor:
        return self.encode(Articles(text, headline, category, subcategory, entities))

    def encode(self, news: Articles) -> Tensor:
        return torch.as_tensor(self.text(news.text))

    def sometimes_missing(self, tags: Tensor) -> Tensor:
        """Tags are hidden at random, so that the model also serves articles which have none."""
        return (
            tags * (torch.rand(tags.shape, device=tags.device) > _DROPOUT)
            if self.training
            else tags
        )


class ViewsEncoder(NewsEncoder):
    """NAML's and MINS's: additive attention over the text, the title and the two categories."""

    def __init__(self, axes: Tensor, vocabulary: Vocabulary) -> None:
        super().__init__(axes, vocabulary)
        self.headline = _projection(axes)
        self.category = _embedding(len(vocabulary.categories), WIDTH)
        self.subcategory = _embedding(len(vocabulary.subcategories), WIDTH)
        self.attention = AdditiveAttention(WIDTH)

    def encode(self, news: Articles) -> Tensor:
        category, subcategory = map(self.sometimes_missing, (news.category, news.subcategory))
        views = self.text(news.text), self.headline(news.headline)
        labels = self.category(category), self.subcategory(subcategory)
        real = torch.stack([category >= 0, category >= 0, category > 0, subcategory > 0], dim=1)
        return torch.as_tensor(self.attention(torch.stack([*views, *labels], dim=1), real))


class EntitiesEncoder(NewsEncoder):
    """MANNeR's: a linear layer over the text and the entities, which additive attention pools."""

    def __init__(self, axes: Tensor, vocabulary: Vocabulary) -> None:
        super().__init__(axes, vocabulary)
        self.entities = _embedding(len(vocabulary.entities), ENTITY_WIDTH)
        self.attention = AdditiveAttention(ENTITY_WIDTH)
        self.from_entities = silent(nn.Linear(ENTITY_WIDTH, WIDTH, bias=False))

    def encode(self, news: Articles) -> Tensor:
        entities = self.sometimes_missing(news.entities)
        pooled = self.attention(self.entities(entities), entities > 0)
        return torch.as_tensor(self.text(news.text) + self.from_entities(pooled))


class CategoryEntitiesEncoder(EntitiesEncoder):
    """CAUM's: the category as well."""

    def __init__(self, axes: Tensor, vocabulary: Vocabulary) -> None:
        super().__init__(axes, vocabulary)
        self.category = _embedding(len(vocabulary.categories), WIDTH)

    def encode(self, news: Articles) -> Tensor:
        rest = super().encode(news)
        return torch.as_tensor(rest + self.category(self.sometimes_missing(news.category)))


def _projection(axes: Tensor) -> nn.Module:
    layer = silent(nn.Linear(len(axes), WIDTH))
    with torch.no_grad():
        layer.weight[: axes.shape[1]] = axes.T
    return layer


def _embedding(count: int, width: int) -> nn.Embedding:
    """Rows a quarter as long as a sentence vector. Row 0 is zero and stays so."""
    table = nn.Embedding(count + 1, width, padding_idx=0)
    with torch.no_grad():
        table.weight *= 0.25 / width**0.5
    return table
