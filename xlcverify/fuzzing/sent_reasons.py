"""A property of ``verify``: its answers about a table of sent reasons are those of brute force."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

from xlcverify.claims.distribution import UNIFORM
from xlcverify.claims.sent_reasons import SharedCodes
from xlcverify.claims.statements import Rank
from xlcverify.formats.claims.sent import SentTables
from xlcverify.formats.tables.wording import Wording
from xlcverify.fuzzing.reference import BinaryTruth
from xlcverify.fuzzing.trial import InapplicableError, Trial, require_equal
from xlcverify.results.verification import Verification
from xlcverify.support.bit_sets import mask_of
from xlcverify.tasks.settings import Settings
from xlcverify.tasks.verify import verify_job
from xlcverify.tasks.verify.reason_options import ReasonOptions

_MOST_FEATURES = 6
_MOST_POINTS = 150


class _Scheme(NamedTuple):
    """A lender's way to choose reasons. Each code covers ``width`` neighbouring features."""

    rank: Rank
    width: int
    shared_codes: SharedCodes
    due: int | None


_SCHEMES = (
    _Scheme("gap", 1, "best", None),
    _Scheme("gap", 2, "best", 2),
    _Scheme("gap", 2, "sum", None),
    _Scheme("ffa", 1, "best", 2),
)


def _features_by_code(count: int, scheme: _Scheme) -> dict[str, range]:
    starts = range(0, count, scheme.width)
    return {f"0{start + 1}": range(start, min(start + scheme.width, count)) for start in starts}


def _scores(truth: BinaryTruth, scheme: _Scheme) -> dict[str, Fraction]:
    assert truth.attribution is not None
    _, ffa, _ = truth.attribution
    own = ffa if scheme.rank == "ffa" else [abs(loss) for loss in truth.losses]
    return {
        code: max(own[i] for i in features)
        if scheme.shared_codes == "best"
        else sum((own[i] for i in features), Fraction(0))
        for code, features in _features_by_code(len(own), scheme).items()
    }


def _letters(scores: dict[str, Fraction]) -> Iterator[tuple[str, ...]]:
    """The best codes, and the choices that are nearest to them."""
    nearest = sorted(scores, key=scores.__getitem__, reverse=True)[:3]
    for size in (1, 2):
        yield from permutations(nearest, size)


def _verified(
    trial: Trial, scheme: _Scheme, codes: Sequence[str], *, precision: bool
) -> Verification:
    """Through a long table whose codes have lost their zeros, as in a spreadsheet."""
    names = trial.model.feature_names
    wording = Wording(
        {
            (names[index], ..., ...): (code, None)
            for code, features in _features_by_code(len(names), scheme).items()
            for index in features
        }
    )
    table = {
        "row": [trial.raw.number] * len(codes),
        "code": [int(code) for code in reversed(codes)],
        "rank": list(range(len(codes), 0, -1)),
    }
    (claim,) = SentTables(trial.model, wording, None, (), None, is_expected=True).from_frame(table)
    options = ReasonOptions(
        rank=scheme.rank,
        wording=wording,
        top=scheme.due,
        shared_codes=scheme.shared_codes,
        precision=precision,
    )
    result = verify_job(trial.model, Settings(), 0, UNIFORM, reasons=options)((trial.raw, claim))
    assert isinstance(result, Verification), result
    return result


def _require_true_answers(trial: Trial, scheme: _Scheme, codes: Sequence[str]) -> None:
    truth = trial.binary()
    covered, scores = _features_by_code(len(trial.cells), scheme), _scores(truth, scheme)
    fixed = mask_of(index for code in codes for index in covered[code])
    is_countable = truth.points() <= _MOST_POINTS
    result = _verified(trial, scheme, codes, precision=is_countable)
    answers, what = result.answers, f"for the codes {', '.join(codes)} under {scheme}"
    assert answers is not None, result

    # Whichever way ties are broken, the top reasons have the same scores.
    ranked = [] if truth.suffices(0) else sorted(filter(None, scores.values()), reverse=True)
    sent = [scores[code] for code in codes]
    descending = sorted(sent, reverse=True)
    are_top = descending == ranked[: max(len(codes), scheme.due or 0)]
    in_favour = tuple(code for code in codes if not any(truth.losses[i] for i in covered[code]))
    require_equal(f"{what}, being the top ones", answers.are_top, are_top)
    require_equal(f"{what}, being in order", answers.in_order, sent == descending)
    require_equal(f"{what}, those in favour", answers.in_favour, in_favour)
    require_equal(f"{what}, sufficing", answers.sufficient, truth.suffices(fixed))
    if answers.precision is not None:
        lower, upper = answers.precision
        require_equal(f"{what}, the interval", lower <= truth.precision(fixed) <= upper, True)
    is_true = are_top and sent == descending
    require_equal(f"{what}, being refuted", result.verdict == "refuted", not is_true)


def letters(trial: Trial) -> None:
    truth = trial.binary()
    if not 0 < len(trial.cells) <= _MOST_FEATURES:
        raise InapplicableError
    probes = ((scheme, codes) for scheme in _SCHEMES for codes in _letters(_scores(truth, scheme)))
    for scheme, codes in trial.some(probes, 2):
        _require_true_answers(trial, scheme, codes)
