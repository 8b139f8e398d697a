from tests.tiny_generators import tiny_mt5 as tiny_mt5
from tests.tiny_generators import tiny_t5 as tiny_t5
