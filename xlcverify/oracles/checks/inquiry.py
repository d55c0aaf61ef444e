"""What the checks of one row's claims share."""

from dataclasses import dataclass, field

from xlcverify.claims.statements import Kind, Listing
from xlcverify.claims.subjects import RowSubject
from xlcverify.oracles.checks.sets import SetChecks
from xlcverify.oracles.findings import Findings
from xlcverify.oracles.judges.additive import BinaryJudge
from xlcverify.oracles.judges.judge import Judge
from xlcverify.oracles.solvers.layers.census import Census


@dataclass
class Inquiry:
    """``listings`` are the lists of explanations that have been put to the oracles so far.

    ``censuses`` are the recounts that have been made with no list.
    """

    subject: RowSubject
    judge: Judge
    sets: SetChecks
    findings: Findings = field(default_factory=Findings)
    listings: dict[Kind, Listing] = field(default_factory=dict)
    censuses: dict[Kind, Census] = field(default_factory=dict)

    @property
    def has_trees_or_rivals(self) -> bool:
        """Whether no one sum of terms decides the prediction."""
        return self.judge.row.model.has_trees or len(self.judge.row.scores) > 1

    @property
    def binary_judge(self) -> BinaryJudge:
        """For the claims that only a binary additive model can have."""
        assert isinstance(self.judge, BinaryJudge)
        return self.judge
