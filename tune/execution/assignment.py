"""What a command tells its workers."""

from dataclasses import dataclass

from datamodules.corpus import Corpus
from tune.definition.schema import Study
from tune.planning.contest import Contest
from tune.planning.plan import Plan
from tune.storage.ledger import Ledger
from tune.storage.stores import Places


@dataclass(frozen=True)
class Assignment:
    study: Study
    corpus: Corpus
    places: Places
    parent_id: str
    command_id: str
    code: str
    plugins: tuple[str, ...] = ()

    def plan(self, ledger: Ledger) -> Plan:
        schemes = dict.fromkeys(self.study.folds)
        folds = tuple(fold for scheme in schemes for fold in self.corpus.folds(scheme))
        kind = Contest if self.study.is_contest else Plan
        return kind(self.study, ledger.standing(), folds, tuple(self.corpus.folds("take")))
