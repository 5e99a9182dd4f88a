"""What else newly read data could predict, for the window to ask and the command line to name."""

from collections.abc import Sequence

from labapp.data.dataset import Source
from labapp.data.sentences.reading import rank_labels
from labapp.data.sentences.sentences import Sentences
from labapp.data.tables.ranking import Ranking, rank_targets
from labapp.data.tables.table import Table


def guess_target(source: Source, features: Sequence[str] = ()) -> Ranking | None:
    """None if the data's own form says what to predict, as that of pictures and tags does."""
    if isinstance(source, Table):
        return rank_targets(source, [source.column(name) for name in features])
    if isinstance(source, Sentences) and not source.per_word and source.tag_column:
        ranking = rank_labels(source.table, source.table.column(source.word_column))
        if len(ranking.columns) > 1 and ranking.best == source.tag_column:
            return ranking
    return None
