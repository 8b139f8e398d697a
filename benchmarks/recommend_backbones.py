"""Encoders as a recommender's backbone: untrained, and with 10% and 100% of the training clicks.

    python benchmarks/recommend_backbones.py FOLDER [BACKBONE[:POOLING[:PRECISION]] ...]

Each backbone is a hub name or a folder. Untrained is the NaSE paper's late fusion; trained is
LFRec-SCL on the frozen backbone, fitted on English. Models go into FOLDER, which later runs reuse.
"""

import sys
from pathlib import Path

from recommend import TRAIN, in_each_language

from polywire.batch.catalogues import open_encoder
from polywire.training.recommenders.recipe import RecommenderOptions, train_recommenders

# XLM-R narrowly fails the check that `auto` makes of int8, and float32 is several times slower.
BACKBONES = ("FacebookAI/xlm-roberta-base:mean:int8", "sentence-transformers/LaBSE")
SHARES = (0.1, 1.0)


def row(folder, backbone):
    model, pooling, precision, *_ = [*backbone.split(":"), "", ""]
    encoder = {"encoder": model, "pooling": pooling or None, "precision": precision or "auto"}
    space = open_encoder(**encoder).space
    rankers = ["late-fusion"]
    for share in SHARES:
        output, options = folder / f"{space}-{share}", RecommenderOptions(share=share, epochs=1)
        rankers += train_recommenders(*TRAIN, output, ["lfrec-scl"], options, **encoder)
    scores = in_each_language(rankers, **encoder).to_dicts()
    cells = [f"{each['AUC']:.1f} / {each['nDCG@10']:.1f}" for each in scores]
    return [Path(model).name, *cells], max(each["AUC_high"] - each["AUC"] for each in scores)


def main(folder, *backbones):
    clicks = ["frozen", *(f"{share:.0%}" for share in SHARES)]
    header = [f"{language}, {used}" for language in ("English", "Chinese") for used in clicks]
    rows, margins = zip(*(row(Path(folder), each) for each in backbones or BACKBONES), strict=True)
    for cells in (["AUC / nDCG@10", *header], ["---"] * (1 + len(header)), *rows):
        print("|", " | ".join(cells), "|")
    print(f"the 95% intervals of AUC reach up to {max(margins):.1f} points from each figure")


if __name__ == "__main__":
    main(*sys.argv[1:])
