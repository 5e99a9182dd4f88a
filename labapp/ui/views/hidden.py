"""The examples as one layer sees them, flattened to the two directions in which they differ most."""

import numpy as np

from labapp.data.pictures.dataset import PictureDataset
from labapp.data.tables.dataset import TableDataset
from labapp.data.tables.plane import padded
from labapp.engine.arrays import Array
from labapp.engine.graph import OUTPUT
from labapp.training.health import layer_outputs, rows_for_one_pass
from labapp.ui.state.moment import Moment
from labapp.ui.views.scatter import ScatterView, rows_to_plot

ROWS = 250  # of each part
SEARCHED = 24  # directions, among which the best two are found when a layer is wider


def principal_components(values: Array) -> tuple[Array, float]:
    """(examples, ...) -> (examples, 2), and the share of the variance that the two hold."""
    flat = np.clip(np.nan_to_num(values.reshape(len(values), -1)), -1e30, 1e30).astype(float)
    centred = flat - flat.mean(axis=0)
    total = np.vdot(centred, centred)
    if centred.shape[1] > SEARCHED:
        # Multiplying by the covariance turns any directions toward the main ones.
        directions = np.random.default_rng(0).normal(size=(centred.shape[1], SEARCHED))
        for _ in range(2):
            directions = np.linalg.qr(centred.T @ (centred @ directions)).Q
        centred = centred @ directions
    main = np.linalg.eigh(centred.T @ centred).eigenvectors[:, ::-1][:, :2]
    places = np.pad(centred @ main, ((0, 0), (0, 2 - main.shape[1])))
    return places, float(np.vdot(places, places) / total) if total else 1.0


class HiddenView(ScatterView):
    title = "Layer's view"
    needs = (TableDataset | PictureDataset,)
    needs_rows = True

    def shown_layer(self, moment: Moment) -> str:
        """The selected card, or else the one that feeds the last layer."""
        plan, chosen = moment.network.plan, self.document.layer_id
        usable = chosen != OUTPUT and any(stage.id == chosen for stage in plan)
        return chosen if chosen and usable else plan[-2].sources[0]

    def rebuild(self, moment: Moment) -> None:
        rows = rows_to_plot(moment.dataset, moment.affordable(2 * ROWS) // 2)
        rows = rows_for_one_pass(moment.network, rows)
        self._inputs = moment.dataset.inputs(rows)
        self.places = np.zeros((len(rows), 2))
        self.plot.start("principal component 1", "component 2")
        self.add_points(moment.dataset, rows, *self.places.T)

    def refresh(self, moment: Moment) -> None:
        id = self.shown_layer(moment)
        places, share = principal_components(layer_outputs(moment.network, self._inputs)[id])
        # A component is as good backwards, so each keeps the way that it pointed before.
        self.places = places * np.where((places * self.places).sum(axis=0) < 0, -1, 1)
        self.move_points(*self.places.T)
        self.plot.show_range(*map(padded, self.places.T))
        self.mark_row(self.document.example.row)
        self.note = f"{moment.work.analysis.names[id]} · {share:.0%} of variance"
