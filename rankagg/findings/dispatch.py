"""The findings of any result."""

from rankagg.comparison import Comparison, Overview
from rankagg.election import Election
from rankagg.errors import InputError
from rankagg.findings import comparison, consensus, election, robustness, structure, summary
from rankagg.findings.blocks import Blocks
from rankagg.result import Consensus
from rankagg.robustness import Bootstrap, Robustness
from rankagg.summary import Summary
from rankagg.tournament.summary import Structure


def describe(result: object) -> Blocks:
    """What this result has to say."""
    match result:
        case Consensus():
            return consensus.describe(result)
        case Summary():
            return summary.describe(result)
        case Election():
            return election.describe(result)
        case Comparison():
            return comparison.describe(result)
        case Overview():
            return comparison.describe_overview(result)
        case Structure():
            return structure.describe(result)
        case Robustness():
            return robustness.describe(result)
        case Bootstrap():
            return robustness.describe_bootstrap(result)
    raise InputError(f"expected a result, such as that of elect, not a {type(result).__name__}")
