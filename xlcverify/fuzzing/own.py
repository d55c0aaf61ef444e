"""The product itself as a target: the properties, on every row of a case."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from xlcverify.formats.models.loading import load_model
from xlcverify.fuzzing import (
    advice,
    arrays,
    containers,
    differential,
    documents,
    enclosures,
    false_records,
    links,
    metamorphic,
    no_flip,
    other_tools,
    recounts,
    sent_reasons,
    skeptics,
)
from xlcverify.fuzzing.findings import Fault, Report, crash
from xlcverify.fuzzing.generators import generate
from xlcverify.fuzzing.rival_advice import rival_advice
from xlcverify.fuzzing.sandbox import DeathError, HangError, Sandbox
from xlcverify.fuzzing.specimen import Specimen
from xlcverify.fuzzing.traits import TRAITS
from xlcverify.fuzzing.tree_exclusions import tree_exclusions
from xlcverify.fuzzing.tree_splits import tree_splits
from xlcverify.fuzzing.trial import InapplicableError, Trial, WrongError
from xlcverify.fuzzing.verified_checker import verified
from xlcverify.fuzzing.whole.examination import whole_model

PROPERTIES: dict[str, Callable[[Trial], None]] = {
    function.__name__: function
    for function in (
        differential.subsets,
        differential.twins,
        differential.duality,
        differential.attribution,
        differential.counting,
        recounts.recount,
        metamorphic.invariance,
        differential.solvers,
        differential.certification,
        differential.rivalry,
        differential.covers,
        differential.precision,
        differential.paxp,
        enclosures.enclosure,
        advice.inflation,
        advice.advice,
        skeptics.refutation,
        skeptics.starvation,
        skeptics.checker,
        no_flip.no_flip,
        containers.containers,
        false_records.verification,
        sent_reasons.letters,
        documents.documents,
        links.links,
        whole_model,
        other_tools.anchors,
        other_tools.counterfactuals,
        arrays.arrays,
        tree_splits,
        rival_advice,
        tree_exclusions,
        verified,
    )
}
# The others are dear, and a campaign finds more by giving each a third of the cases,
# and any case that nothing else could check.
_ALWAYS = frozenset(
    {
        "subsets",
        "twins",
        "duality",
        "attribution",
        "counting",
        "certification",
        "covers",
        "tree_splits",
    }
)


def examine(specimen: Specimen, names: Sequence[str], sample: str | None) -> Report:
    """``sample`` seeds the choice of a few properties and probes. Without it, all are tried."""
    held, name = set[str](), names[0]
    try:
        model, draw = load_model(specimen.document), random.Random(sample) if sample else None
        trials = [Trial(specimen, model, raw, draw) for raw in specimen.raw_rows()]
        for name in names:
            if draw and name not in _ALWAYS and draw.randrange(3) and held:
                continue
            for trial in trials:
                try:
                    PROPERTIES[name](trial)
                    held.add(name)
                except InapplicableError:
                    continue
                except WrongError as error:
                    raise WrongError(f"row {trial.raw.number}: {error}") from None
    except WrongError as error:
        return Report(frozenset(held - {name}), Fault("wrong", name, str(error)))
    except Exception as error:  # noqa: BLE001 - any exception is a finding
        return Report(frozenset(held - {name}), crash(name, error))
    return Report(frozenset(held))


@dataclass(frozen=True)
class Own:
    name = "xlcverify"
    supports = TRAITS
    arguments = ()

    def prepare(self) -> None:
        import pandas  # noqa: F401 - the Parquet reader loads it, which a case should not pay for
        import z3  # noqa: F401

        generate(0, 0, frozenset(TRAITS)).require_valid()

    def examine(
        self, box: Sandbox, specimen: Specimen, seconds: float, sample: str | None, only: str | None
    ) -> Report:
        names = [only] if only else list(PROPERTIES)
        try:
            return box.call(seconds, examine, specimen, names, sample)
        except (HangError, DeathError) as error:
            doubt = f"a case failed once and not again: {error}"
            if only:
                hung = isinstance(error, HangError)
                return Report(fault=Fault("hang" if hung else "crash", only, str(error)))
        # The process took with it which property it was in.
        reports = []
        for name in names:
            reports.append(self.examine(box, specimen, seconds, None, name))
            if reports[-1].fault:
                return reports[-1]
        return Report(frozenset().union(*(report.held for report in reports)), doubt=doubt)
