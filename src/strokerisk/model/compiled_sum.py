"""A sum of terms as lookup tables, which give the numbers of its plain arithmetic, but quickly.

Each predictor's values are cut into bins at every knot and every threshold. Within a bin, the
predictor's own terms add up to a straight line, and each rule is either ruled out or still open.
A bin keeps one bit for each rule, so the rules that hold for a patient are the AND of their bins'
bits, as in QuickScorer (Lucchese et al., SIGIR 2015).
Tables then give what each word of those bits adds.
"""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, reduce
from operator import iand
from typing import Any

import numpy as np

from strokerisk.arrays import Floats, Ints
from strokerisk.model.bins import Bins
from strokerisk.model.terms import Curve, Factor, Power, Term

_MOST_JOINT_BINS = 2048
"""Predictors share a table while it has up to this many rows, which saves looking up each."""
_BLOCK_ROWS = 64_000
"""With fewer, threads spend their time waiting for each other, and with more for memory."""
_WORD_RULES = 14
"""Rules to a 16-bit word. With all 16, the tables of their combinations take too long to make."""
_WORDS_AT_ONCE = 8
"""NumPy copies 16 bytes in one step, and so many for each row of a block stay in the cache."""


class _Part:
    """One predictor's part of a sum: in each bin, a straight line and the rules still open."""

    def __init__(
        self, column: int, own: list[Term], conditions: dict[Factor, list[int]], rule_count: int
    ) -> None:
        """`own` are the terms of this predictor alone, and `conditions` has the rules of each."""
        self.column = column
        self.bins = Bins([*(term.factors[0] for term in own), *conditions])
        starts = self.bins.starts
        heights, self.slopes = np.zeros((2, len(starts)))
        for term in own:
            (factor,) = term.factors
            heights += term.weight * factor(starts)
            if isinstance(factor, Curve):
                self.slopes[:-1] += [term.weight * factor.slope(x) for x in starts[:-1].tolist()]
        self.intercepts = heights - self.slopes * np.nan_to_num(starts)
        words = math.ceil(rule_count / _WORD_RULES)
        still_open = np.ones((words * _WORD_RULES, len(starts)), dtype=bool)
        for condition, rules in conditions.items():
            still_open[rules] = condition(starts)
        by_word = still_open.T.reshape(len(starts), words, _WORD_RULES)
        self.bits = np.ascontiguousarray(by_word @ 2 ** np.arange(_WORD_RULES), dtype="<u2")

    def for_one_patient(self) -> list[tuple[float, float, int]]:
        """Each bin's intercept, slope and bits, as Python's own numbers."""
        bits = [int.from_bytes(row.tobytes(), "little") for row in self.bits]
        return list(zip(self.intercepts.tolist(), self.slopes.tolist(), bits, strict=True))


class _JointPart:
    """Several predictors' parts as one, with a bin for each combination of theirs."""

    def __init__(self, parts: Sequence[_Part]) -> None:
        self._parts = parts
        own_bins = np.indices([len(each.intercepts) for each in parts]).reshape(len(parts), -1)
        pairs = list(zip(parts, own_bins, strict=True))
        self._intercepts = np.sum([each.intercepts[bins] for each, bins in pairs], axis=0)
        self._slopes = [each.slopes[bins] if each.slopes.any() else None for each, bins in pairs]
        self.bits = reduce(iand, (each.bits[bins] for each, bins in pairs))

    def add_lines(self, total: Floats, columns: Sequence[Floats], rows: slice) -> Ints:
        """Add the predictors' own terms to `total`. Returns each row's joint bin."""
        joint: Any = np.uint16(0)
        sloping = []
        for each, slopes in zip(self._parts, self._slopes, strict=True):
            x, count = columns[each.column][rows], len(each.intercepts)
            bins = each.bins.find(x)
            joint = joint * np.uint16(count) + bins if len(self._parts) > 1 else bins
            if slopes is not None:
                some_missing = bins.max() == count - 1
                sloping.append((slopes, np.where(np.isnan(x), 0, x) if some_missing else x))
        joint = joint.astype(np.intp)
        total += self._intercepts.take(joint)
        for slopes, x in sloping:
            rise = slopes.take(joint)
            rise *= x
            total += rise
        return np.asarray(joint)


def _joint_parts(parts: Iterable[_Part]) -> list[_JointPart]:
    """The part with most bins first, each joins the first set that has room for it."""
    sets: list[list[_Part]] = []
    for part in sorted(parts, key=lambda each: -len(each.intercepts)):
        for others in sets:
            if math.prod(len(each.intercepts) for each in (*others, part)) <= _MOST_JOINT_BINS:
                others.append(part)
                break
        else:
            sets.append([part])
    return list(map(_JointPart, sets))


class CompiledSum:
    """An intercept plus terms."""

    def __init__(self, intercept: float, terms: Sequence[Term], columns: Mapping[str, int]) -> None:
        own: dict[str, list[Term]] = defaultdict(list)
        conditions: dict[str, dict[Factor, list[int]]] = defaultdict(lambda: defaultdict(list))
        factors: dict[Factor, int] = {}
        weights: list[float] = []
        self._products: list[tuple[float, list[int]]] = []
        for term in _alike_together(terms):
            if len(term.factors) == 1 and not isinstance(term.factors[0], Power):
                own[term.factors[0].predictor].append(term)
            elif term.factors and term.is_rule:
                for condition in term.factors:
                    conditions[condition.predictor][condition].append(len(weights))
                weights.append(term.weight)
            else:
                places = [factors.setdefault(factor, len(factors)) for factor in term.factors]
                self._products.append((term.weight, places))
        self._intercept = float(intercept)
        self._factors = [(columns[factor.predictor], factor) for factor in factors]
        self._parts = [
            _Part(columns[name], own[name], conditions[name], len(weights))
            for name in sorted({*own, *conditions})
        ]
        self._word_sums = _word_sums(weights)
        self._word_starts = 2**_WORD_RULES * np.arange(len(self._word_sums))
        self._all_rules = 2 ** (16 * len(self._word_sums)) - 1

    @cached_property
    def _listed(self) -> list[tuple[int, list[float], list[tuple[float, float, int]]]]:
        return [(each.column, each.bins.edges, each.for_one_patient()) for each in self._parts]

    @cached_property
    def _joint(self) -> list[_JointPart]:
        return _joint_parts(self._parts)

    @cached_property
    def _groups(self) -> list[tuple[Floats, list[tuple[int, Ints]]]]:
        """A few words at a time: their sums, and their bits in each part that has a say in them."""
        groups = []
        for start in range(0, len(self._word_sums), _WORDS_AT_ONCE):
            words = slice(start, start + _WORDS_AT_ONCE)
            tables = [(at, _padded(each.bits[:, words])) for at, each in enumerate(self._joint)]
            deciding = [(at, table) for at, table in tables if table.min() < 2**_WORD_RULES - 1]
            groups.append((self._word_sums[words], deciding or tables[:1]))
        return groups

    def __call__(self, columns: Sequence[Floats]) -> Floats:
        total = np.full(len(columns[0]), self._intercept)
        for start in range(0, len(total), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            self._add_terms(total[block], columns, block)
        return total

    def _add_terms(self, total: Floats, columns: Sequence[Floats], rows: slice) -> None:
        bins = [each.add_lines(total, columns, rows) for each in self._joint]
        for word_sums, tables in self._groups:
            bits = (table.take(bins[part], axis=0) for part, table in tables)
            for sums, rules in zip(word_sums, reduce(iand, bits).T, strict=False):
                total += sums.take(rules)
        found = [factor(columns[column][rows]) for column, factor in self._factors]
        for weight, places in self._products:
            total += math.prod((found[at] for at in places), start=weight)

    def of_patient(self, row: Sequence[float]) -> float:
        total, holding = self._intercept, self._all_rules
        for column, edges, bins in self._listed:
            x = row[column]
            if math.isnan(x):
                intercept, _, bits = bins[-1]
                total += intercept
            else:
                intercept, slope, bits = bins[bisect_right(edges, x)]
                total += intercept + slope * x
            holding &= bits
        if holding:
            rules = np.frombuffer(holding.to_bytes(2 * len(self._word_sums), "little"), "<u2")
            total += float(self._word_sums.take(self._word_starts + rules).sum())
        found = [factor.at(row[column]) for column, factor in self._factors]
        for product, places in self._products:
            for at in places:
                product *= found[at]
            total += product
        return total


def _alike_together(terms: Sequence[Term]) -> list[Term]:
    """Sorted by which predictors they use, the most used first. Then neighbouring rules leave out
    the same predictors, whose bits need no looking up."""
    used = [{factor.predictor for factor in term.factors} for term in terms]
    counts = Counter(name for names in used for name in sorted(names))
    worth = {name: 2**rank for rank, (name, _) in enumerate(counts.most_common())}
    keys = [sum(worth[name] for name in names) for names in used]
    return [terms[at] for at in sorted(range(len(terms)), key=keys.__getitem__)]


def _padded(bits: Ints) -> Ints:
    """To a power of two of words, since NumPy copies a row of that size in one step."""
    words = bits.shape[1]
    wider = np.full((len(bits), 2 ** math.ceil(math.log2(words))), 2**_WORD_RULES - 1, "<u2")
    wider[:, :words] = bits
    return wider


def _word_sums(weights: list[float]) -> Floats:
    """(words, combinations): for each word of rules, what every combination of them adds."""
    padded = np.pad(np.array(weights, dtype=float), (0, -len(weights) % _WORD_RULES))
    sums = np.zeros((len(padded) // _WORD_RULES, 2**_WORD_RULES))
    for bit, weight in enumerate(padded.reshape(-1, _WORD_RULES).T):
        sums[:, 2**bit : 2 ** (bit + 1)] = sums[:, : 2**bit] + weight[:, None]
    return sums
