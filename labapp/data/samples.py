"""The data that ships with the lab."""

from dataclasses import dataclass

from labapp.data.table_choice import TableChoice
from labapp.data.tables.reading import read_table
from labapp.data.tables.table import Table
from labapp.shipped import shipped

PALMER = "Kristen Gorman and Palmer Station LTER; Horst, Hill and Gorman. CC0."


@dataclass(frozen=True)
class Sample:
    name: str
    description: str
    credit: str
    target: str
    features: tuple[str, ...] | None = None  # None leaves the choice to the usual advice

    def load(self) -> tuple[Table, TableChoice]:
        table = read_table(shipped("sample_data", f"{self.name}.csv"))
        choice = TableChoice.proposed(table, self.target)
        return table, choice.changed(sample=self.name, features=self.features or choice.features)


SAMPLES = {
    sample.name: sample
    for sample in (
        Sample(
            "penguins",
            "Tell three species apart from four body measurements.",
            PALMER,
            "species",
            ("bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"),
        ),
    )
}
