"""PIDC's partial information decomposition (Chan, Stumpf and Babtie, 2017)."""

from functools import partial
from typing import NamedTuple

import numba
import numpy as np
from scipy import special

from scintime_bench.core.parallel import map_threads, spread

_TARGETS_PER_TASK = 32
# Information, or a spread of values, below this is rounding error.
_NEGLIGIBLE = 1e-12


class _BinIndex(NamedTuple):
    """The bins of all genes, numbered in one sequence, and which of them each cell is in.

    A gene's fullest bin is not listed for any cell, since its counts follow by subtraction. In
    single-cell data that leaves out most entries.
    """

    gene_starts: np.ndarray
    """Gene g has the bins from `gene_starts[g]` up to `gene_starts[g + 1]`."""
    sizes: np.ndarray
    fullest: np.ndarray
    cell_starts: np.ndarray
    """Cell c is in the bins `entries[cell_starts[c] : cell_starts[c + 1]]`."""
    entries: np.ndarray


def unique_contributions(bins: np.ndarray) -> np.ndarray:
    """Return the genes x genes proportional unique contribution, from genes x cells bin numbers.

    It is U + U^T, where U[x, z] sums (I(x; z) - Redundancy(z; x, y)) / I(x; z) over third genes y.
    """
    blocks = np.array_split(np.arange(len(bins)), -(-len(bins) // _TARGETS_PER_TASK))
    compute = partial(_contributions_to, bins=bins, index=_index_bins(bins))
    one_way = np.vstack(list(spread(compute, blocks, unit="blocks of targets")))
    return one_way + one_way.T


def _index_bins(bins: np.ndarray) -> _BinIndex:
    sizes = [np.bincount(gene) for gene in bins]
    gene_starts = np.cumsum([0, *map(len, sizes)])
    fullest = gene_starts[:-1] + [gene.argmax() for gene in sizes]
    numbers = np.add(bins.T, gene_starts[:-1], dtype=np.uint32, casting="unsafe", order="C")
    listed = numbers != fullest
    cell_starts = np.append(0, listed.sum(axis=1).cumsum())
    return _BinIndex(gene_starts, np.concatenate(sizes), fullest, cell_starts, numbers[listed])


def _contributions_to(targets: np.ndarray, *, bins: np.ndarray, index: _BinIndex) -> np.ndarray:
    """Return U[x, z] as targets z x sources x.

    With s_x(c) the information that x gives about bin c of z, weighted by P(c), the numerator is
    the sum over c and y of max(0, s_x(c) - s_y(c)). Once s(c) is sorted, the sum over y for rank r
    is r s_(r) - (s_(1) + ... + s_(r)), so no loop over triples is needed.
    """
    n_genes, n_cells = bins.shape
    logs = np.log(np.arange(n_cells + 1).clip(1))
    # Few and large calls, as each takes the GIL from the other threads.
    specific = _information_about(targets, bins, index, logs)
    result = np.zeros((len(targets), n_genes))
    _share_uniquely(targets, index.gene_starts, specific, specific.argsort(axis=1), result)
    return result


@numba.njit(nogil=True, cache=True)
def _information_about(
    targets: np.ndarray, bins: np.ndarray, index: _BinIndex, logs: np.ndarray
) -> np.ndarray:
    """Return s for each bin of the consecutive `targets` x each gene."""
    starts = index.gene_starts
    first = starts[targets[0]]
    specific = np.empty((starts[targets[-1] + 1] - first, len(bins)))
    for target in targets:
        own = specific[starts[target] - first : starts[target + 1] - first]
        _specific_information(_joint_counts(bins[target], target, index), index, logs, own)
    return specific


@numba.njit(nogil=True, cache=True)
def _share_uniquely(
    targets: np.ndarray,
    starts: np.ndarray,
    specific: np.ndarray,
    order: np.ndarray,
    out: np.ndarray,
) -> None:
    first = starts[targets[0]]
    for place, target in enumerate(targets):
        unique, mutual = out[place], np.zeros(out.shape[1])
        for row in range(starts[target] - first, starts[target + 1] - first):
            rank, total = 0, 0.0
            for gene in order[row]:
                if gene != target:
                    value = specific[row, gene]
                    rank, total = rank + 1, total + value
                    unique[gene] += rank * value - total
                    mutual[gene] += value
        for gene in range(len(unique)):
            is_informative = unique[gene] >= _NEGLIGIBLE and mutual[gene] > _NEGLIGIBLE
            unique[gene] = unique[gene] / mutual[gene] if is_informative else 0.0


@numba.njit(nogil=True, cache=True)
def _joint_counts(target_bins: np.ndarray, target: int, index: _BinIndex) -> np.ndarray:
    """Count the cells in each of the target's bins x each bin of every gene."""
    first, last = index.gene_starts[target], index.gene_starts[target + 1]
    fullest = index.fullest[target] - first
    counts = np.zeros((last - first, len(index.sizes)), dtype=np.int32)
    rest = counts[fullest]
    for source_bin, size in enumerate(index.sizes):
        rest[source_bin] = size
    # Taking the cells bin by bin keeps one row of counts in the processor's cache.
    cells, stop = np.argsort(target_bins), 0
    for target_bin in range(len(counts)):
        start, stop = stop, stop + index.sizes[first + target_bin]
        if target_bin != fullest:
            row = counts[target_bin]
            _count_listed(cells[start:stop], index, row)
            _count_fullest(stop - start, index, row)
            for source_bin in range(len(row)):
                rest[source_bin] -= row[source_bin]
    return counts


@numba.njit(nogil=True, cache=True)
def _count_listed(cells: np.ndarray, index: _BinIndex, row: np.ndarray) -> None:
    for cell in cells:
        for entry in index.entries[index.cell_starts[cell] : index.cell_starts[cell + 1]]:
            row[entry] += 1


@numba.njit(nogil=True, cache=True)
def _count_fullest(size: int, index: _BinIndex, row: np.ndarray) -> None:
    for gene, fullest in enumerate(index.fullest):
        unlisted = size
        for source_bin in range(index.gene_starts[gene], index.gene_starts[gene + 1]):
            unlisted -= row[source_bin]
        row[fullest] = unlisted


@numba.njit(nogil=True, cache=True)
def _specific_information(
    counts: np.ndarray, index: _BinIndex, logs: np.ndarray, information: np.ndarray
) -> None:
    """Sum P(a, c) ln(P(a, c) / (P(a) P(c))) over each gene's bins a: target's bins c x genes."""
    n_cells, n_genes = len(logs) - 1, len(index.fullest)
    for target_bin in range(len(counts)):
        row = counts[target_bin]
        size = 0
        for source_bin in range(index.gene_starts[1]):
            size += row[source_bin]
        surprise = logs[n_cells] - logs[size]
        for gene in range(n_genes):
            total = 0.0
            for source_bin in range(index.gene_starts[gene], index.gene_starts[gene + 1]):
                count = row[source_bin]
                total += count * (logs[count] - logs[index.sizes[source_bin]] + surprise)
            information[target_bin, gene] = total / n_cells


def context_scores(contributions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Score each pair against both genes' other pairs, and mark the genes whose fit failed.

    The score is F_x(u) + F_z(u), where F is the gamma distribution fitted to a gene's values. If
    either fit fails, it is the length of the two genes' positive z-scores, as in the original.
    """
    genes = np.arange(len(contributions))
    blocks = np.array_split(genes, -(-len(genes) // _TARGETS_PER_TASK))
    scores, fits = np.empty_like(contributions), []
    fitted = map_threads(partial(_fit_rows, contributions), blocks)
    for block, (quantiles, *fit) in zip(blocks, fitted, strict=True):
        scores[block] = quantiles
        fits.append(fit)
    means, deviations, failed = map(np.concatenate, zip(*fits, strict=True))
    scores += scores.T
    for gene in genes[failed]:
        own = np.maximum(contributions[gene] - means[gene], 0) / deviations[gene]
        others = np.maximum(contributions[:, gene] - means, 0) / deviations
        scores[gene] = scores[:, gene] = np.hypot(own, others)
    return scores, failed


def _fit_rows(contributions: np.ndarray, genes: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return the rows' gamma quantiles, means and deviations (infinite if none), and failures."""
    rows = contributions[genes]
    values = rows[genes[:, np.newaxis] != np.arange(len(contributions))].reshape(len(genes), -1)
    means, deviations = values.mean(axis=1), values.std(axis=1, ddof=1)
    varies = deviations > 1e-6 * means
    fits = varies & (values.min(axis=1) > 0)
    centres = means[fits, np.newaxis]
    shapes = _gamma_shape(np.log(centres) - np.log(values[fits]).mean(axis=1, keepdims=True))
    quantiles = np.zeros_like(rows)
    quantiles[fits] = special.gammainc(shapes, rows[fits] * shapes / centres)
    return quantiles, means, np.where(varies, deviations, np.inf), ~fits


def _gamma_shape(gap: np.ndarray) -> np.ndarray:
    """Solve the likelihood equation ln k - digamma(k) = ln(mean) - mean(ln) for the shape k."""
    # Newton's method on 1 / k converges in a few steps from here.
    shape = 0.5 / gap
    for _ in range(8):
        error = np.log(shape) - special.digamma(shape) - gap
        shape = 1 / (1 / shape + error / (shape - shape**2 * special.zeta(2, shape)))
    return shape
