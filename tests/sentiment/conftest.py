from tests.tiny_classifiers import tiny_tone as tiny_tone
