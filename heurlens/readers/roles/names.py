"""What the names of columns, and the words in them, usually mean."""

import re

from heurlens.analysis.labels import words


class Kind:
    """Matches a whole name, or with `anywhere` one of its words, in any letter case and punctuation."""

    def __init__(self, pattern: str, anywhere: bool = False) -> None:
        self._pattern = re.compile(rf".*\b({pattern})\b.*" if anywhere else pattern)

    def __contains__(self, name: object) -> bool:
        return bool(self._pattern.fullmatch(words(name)))


SEED = Kind(r"(\w+ )*(seed|random state|rng)( (id|value|number|no|nr))?")
RUN_NUMBER = Kind(
    r"id|uuid|unnamed \d+|index|(index )?level 0|number|no|nr|"
    r"(run|lauf|rep|repeat|replicate|replication|repetition|trial|row|experiment)"
    r"( (number|num|no|nr|id|index|idx))?"
)
ONE_RUN = Kind(r"(run|rep|repetition|trial|seed|lauf) ?\d+")
ALGORITHM = Kind(r"(algorithm|algo|alg|method|(meta ?)?heuristic|solver)s?")
RECORD = Kind(r"message|comments?|notes?|remarks?|host(name)?|date(time)?( start| complete| end)?|timestamp")
BOUND = Kind(r"(\w+ )*bks|bkv|best ?known( \w+)?|opt|optimum|optimal( \w+)?|[lu]b\d?|(lower |upper )?bound")
SIZE = Kind(
    r"((n|num|nb|no|number)( of)? ?)?(jobs|machines|customers|nodes|vertices|edges|cities|items|tasks)|"
    r"[nmve]|dim|dimensions?|(instance|problem) size"
)
CLASS = Kind(r"size|class|set|group|family|type|category|data ?set|benchmark")
RESULT = Kind(
    r"costs?|c[ou]st[eo]|coût|kosten|gap|rpd|objective|obj|fitness|score|loss|error|r?mse|map?e|accuracy|result|"
    "makespan",
    anywhere=True,
)
TIME = Kind(
    r"\w*time|seconds|secs?|cpu|wall\w*|elapsed|took|duration|par ?\d+|\w*zeit|t(i?empo|emps)|\w*tijd",
    anywhere=True,
)
STATISTIC = Kind(r"best|worst|avg|average|vehicles|routes", anywhere=True)
AMOUNT = Kind(
    r"((tour|route|path|total|final|mean|peak|pct|std) )*"
    r"(length|distance|value|quality|mean|median|std|stdev|sd|dev|deviation|memory|mem|optimal|ms)"
    r"( (mb|kb|gb|km|pct|percent))?"
)
"""Matches whole names only, since a name such as `tabu_length` is a parameter."""
COUNT = Kind(r"iterations|iters|evaluations|evals|nodes|steps", anywhere=True)
SETTING = Kind(
    r"max|min|limit|budget|cutoff|weight|penalty|factor|rate|threshold|tolerance|tol|per|window|prob|use|k",
    anywhere=True,
)
GAIN = Kind(r"profit|benefit|accuracy|reward|revenue|utility|throughput|hypervolume|auc|f1", anywhere=True)
EITHER_WAY = Kind("score|fitness", anywhere=True)
"""Some people maximise these, and some minimise them."""
SUCCESS = Kind(r"(is |was )?(ok|solved|success(ful)?|found|feasible|finished|completed|valid)")
YES, NO = Kind("true|yes|y|1"), Kind("false|no|n|0")
_IN_A_SOLUTION = Kind(
    r"flow\w*|completion|travel|driving|route|wait\w*|setup|cycle|idle|processing|service|lead|lifetime|overtime",
    anywhere=True,
)


def is_run_time(name: object) -> bool:
    """A flow time or a travel time is the cost of a solution, and not how long the solver took."""
    return name in TIME and name not in _IN_A_SOLUTION


def is_measured(name: object) -> bool:
    """Whether the name suggests a result of the run, and not something that is set."""
    return any(name in kind for kind in (RESULT, TIME, STATISTIC, AMOUNT)) and name not in SETTING
