"""Each published model as a news encoder, a user encoder and a loss."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from polywire.recommend.network import MOST_ENTITIES, Vocabulary
from polywire.sources.ranker_folder import CLICKS_GRAPH, NEWS_GRAPH
from polywire.training.recommenders import news_encoders as news
from polywire.training.recommenders import user_encoders as users
from polywire.training.recommenders.examples import CROSS_ENTROPY, SUPERVISED_CONTRASTIVE, Objective

# Cosines have to be spread about this far before they are a click's log-odds.
_STARTING_SCALE = 16.0
_OPSET = 17


@dataclass(frozen=True)
class Architecture:
    title: str
    news: type[news.NewsEncoder]
    user: type[nn.Module]
    objective: Objective


ARCHITECTURES = {
    "lfrec-ce": Architecture("LFRec-CE", news.NewsEncoder, users.LateFusion, CROSS_ENTROPY),
    "lfrec-scl": Architecture(
        "LFRec-SCL", news.NewsEncoder, users.LateFusion, SUPERVISED_CONTRASTIVE
    ),
    "naml": Architecture("NAML", news.ViewsEncoder, users.Attentive, CROSS_ENTROPY),
    "mins": Architecture("MINS", news.ViewsEncoder, users.MultiInterest, CROSS_ENTROPY),
    "caum": Architecture("CAUM", news.CategoryEntitiesEncoder, users.CandidateAware, CROSS_ENTROPY),
    "manner": Architecture(
        "MANNeR", news.EntitiesEncoder, users.LateFusion, SUPERVISED_CONTRASTIVE
    ),
}


class Recommender(nn.Module):
    """`news` makes vectors of articles, and a call makes scores of vectors."""

    def __init__(self, architecture: Architecture, axes: Tensor, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.news = architecture.news(axes, vocabulary)
        self.user = architecture.user()
        self.scale = _STARTING_SCALE * architecture.objective.temperature
        self._dimension = len(axes)

    def forward(self, history: Tensor, real: Tensor, candidates: Tensor) -> Tensor:
        return torch.as_tensor(self.scale * self.user(history, real, candidates))

    def export(self, folder: Path) -> None:
        """The weights, and the two graphs with which they run without torch."""
        self.cpu().eval()
        save_file(self.state_dict(), folder / "model.safetensors")
        texts = {name: torch.zeros(2, self._dimension) for name in ("text", "headline")}
        tags = {name: torch.zeros(2, dtype=torch.long) for name in ("category", "subcategory")}
        tags["entities"] = torch.zeros(2, MOST_ENTITIES, dtype=torch.long)
        _write_graph(self.news, texts | tags, folder / NEWS_GRAPH, free_axes=1)
        history, candidates = torch.zeros(2, 3, news.WIDTH), torch.zeros(2, 4, news.WIDTH)
        real = torch.ones(2, 3, dtype=torch.bool)
        clicks = {"history": history, "real": real, "candidates": candidates}
        _write_graph(self, clicks, folder / CLICKS_GRAPH, free_axes=2)


def _write_graph(module: nn.Module, inputs: dict[str, Tensor], path: Path, free_axes: int) -> None:
    axes = {name: {axis: f"{name}_{axis}" for axis in range(free_axes)} for name in inputs}
    with warnings.catch_warnings():
        # The tracing exporter warns that it is the older one. The newer one takes a hundred times
        # as long, and fails on the second GRU that a process exports.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module,
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            dynamic_axes=axes,
            opset_version=_OPSET,
            dynamo=False,
        )
