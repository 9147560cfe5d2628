"""The one way into scoring, prepared once for a gold standard, a dataset and the settings."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from scintime_bench.core.dataset import Dataset
from scintime_bench.core.gold_standard import GoldStandard
from scintime_bench.core.network import Network
from scintime_bench.scoring import beeline, metrics, singe
from scintime_bench.scoring.align import Aligned, align, match_genes
from scintime_bench.scoring.candidates import Candidates, find_candidates
from scintime_bench.scoring.stability import stability_metrics
from scintime_bench.workflows.rows import Scoring

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Scorer:
    """Scores any number of networks on the same candidates, by one protocol."""

    scoring: Scoring
    candidates: Candidates
    recall_limit: float
    random_level: Mapping[str, float]
    """Has at least the protocol's headline metrics."""
    evaluate: Callable[[Network], metrics.Evaluation]

    @property
    def headlines(self) -> tuple[str, ...]:
        return metrics.HEADLINES[self.scoring.protocol]

    def stability(self, first: Network, second: Network) -> dict[str, float]:
        """Compare two networks on the candidates, and on as many top edges as are true."""
        n_top = self.candidates.n_true
        return stability_metrics(self._align(first), self._align(second), n_top=n_top)

    def _align(self, network: Network) -> Aligned:
        if self.scoring.follows_paper:
            return match_genes(network, self.candidates)
        return align(network, self.candidates, rank_by=self.scoring.rank_by)


def prepare_scorer(
    gold_standard: GoldStandard, dataset: Dataset | None, scoring: Scoring
) -> Scorer:
    """Find the candidates and their random level, and bind the protocol's settings."""
    limit, rule = scoring.recall_limit_for(dataset), scoring.candidates
    if scoring.follows_paper and scoring.rank_by == "value":
        logger.warning("protocol=%s ranks by magnitude, and ignores rank_by.", scoring.protocol)
    if scoring.protocol == "beeline":
        candidates = beeline.beeline_candidates(gold_standard, rule=rule)
        level = beeline.random_level(candidates)
        evaluate = partial(beeline.evaluate, only_candidates=rule == "regulators")
    elif scoring.protocol == "singe":
        candidates = find_candidates(gold_standard, dataset, rule=rule, genes=gold_standard.genes)
        level = singe.random_level(candidates)
        evaluate = partial(singe.evaluate, gene_order=gold_standard.genes)
    else:
        candidates = find_candidates(gold_standard, dataset, rule=rule)
        level = metrics.random_level(candidates, recall_limit=limit)
        evaluate = partial(
            metrics.evaluate,
            rank_by=scoring.rank_by,
            n_permutations=scoring.n_permutations,
            views=scoring.views,
        )
    bound = partial(evaluate, candidates=candidates, recall_limit=limit)
    return Scorer(scoring, candidates, limit, level, bound)
