"""The list in which a user ticks and renames the batches of training photos."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from inspector.storage.batches import Batch

STATES = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


class BatchList(QTreeWidget):
    included = Signal(str, bool)
    renamed = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setHeaderLabels(["Batch (tick to train on it, F2 to rename)", "Photos", "Added"])
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setEditTriggers(
            QTreeWidget.EditTrigger.EditKeyPressed | QTreeWidget.EditTrigger.DoubleClicked
        )
        self._batches: Sequence[Batch] = ()
        # Queued, because the page answers by filling this list again.
        self.itemChanged.connect(self._report, Qt.ConnectionType.QueuedConnection)

    def show_batches(self, batches: Sequence[Batch]) -> None:
        place, self._batches = self.currentIndex().row(), batches
        self.blockSignals(True)
        self.clear()
        for batch in batches:
            item = QTreeWidgetItem(self, [batch.name, f"{batch.photos:,}", batch.added[:10]])
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            item.setCheckState(0, STATES[batch.included])
        self.setCurrentIndex(self.model().index(place, 0))
        self.blockSignals(False)
        self.setFixedHeight(34 + self.sizeHintForRow(0) * min(len(batches), 6))
        self.setVisible(bool(batches))

    def _report(self) -> None:
        for place, batch in enumerate(self._batches):
            item = self.topLevelItem(place)
            assert item
            if item.checkState(0) != STATES[batch.included]:
                return self.included.emit(batch.name, not batch.included)
            if item.text(0) != batch.name:
                return self.renamed.emit(batch.name, item.text(0))
        return self.show_batches(self._batches)
