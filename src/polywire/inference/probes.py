"""Thirty-two made-up texts in many scripts, on unrelated subjects, to measure a model with."""

from importlib.resources import files


def probe_texts() -> list[str]:
    return files(__package__).joinpath("probes.txt").read_text(encoding="utf-8").splitlines()
