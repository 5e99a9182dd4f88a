"""The window's parts for each kind of data: a folder and a record for each, listed here."""

from labapp.data.choice import DataChoice
from labapp.data.pictures.choice import PictureChoice
from labapp.data.tables.choice import TableChoice
from labapp.ui.kinds.base import Kind, Views
from labapp.ui.kinds.pictures import COLLECTED, PICTURES
from labapp.ui.kinds.sentences import SENTENCES
from labapp.ui.kinds.series import SERIES
from labapp.ui.kinds.tables import BY_HAND, TABLES
from labapp.ui.kinds.text import TEXT

KINDS = {
    "table": TABLES,
    "typed": BY_HAND,
    "sentences": SENTENCES,
    "images": PICTURES,
    "collected": COLLECTED,
    "text": TEXT,
    "series": SERIES,
}

# Every kind's views together. A pane offers those whose needs are met.
OWN_VIEWS = Views(
    *(
        [*dict.fromkeys(view for views in pane for view in views)]
        for pane in zip(*(kind.views for kind in KINDS.values()), strict=True)
    )
)


def kind_of(choice: DataChoice) -> Kind:
    if isinstance(choice, PictureChoice) and choice.collecting:
        return KINDS["collected"]
    is_typed = isinstance(choice, TableChoice) and choice.by_hand is not None
    return KINDS["typed" if is_typed else choice.kind]
