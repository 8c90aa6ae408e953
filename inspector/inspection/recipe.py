"""All that decides a verdict."""

from dataclasses import dataclass

from inspector.detection.zones import Zone
from inspector.inspection.decision import DecisionRule


@dataclass(frozen=True)
class Recipe:
    number: int  # 0 for one that is only being tried
    version: int
    rule: DecisionRule
    zones: tuple[tuple[int, Zone], ...] = ()  # each with its number
    smallest_area: int = 0  # pixels of a training photo

    @property
    def ignore_zones(self) -> tuple[Zone, ...]:
        return tuple(zone for _, zone in self.zones if zone.kind == "ignore")

    def ignores_the_same_as(self, other: "Recipe") -> bool:
        """Whether a version gives the same scores under both recipes."""
        return (self.ignore_zones, self.smallest_area) == (other.ignore_zones, other.smallest_area)
