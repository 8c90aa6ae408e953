"""Uses a version's codes for a 2D map, neighbours, groups of rejects, and the kind of a defect."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from inspector import photos
from inspector.evaluation.labels import DEFECTIVE, GOOD
from inspector.evaluation.rates import Rate
from inspector.inspection.decision import OUTLINED, Verdict
from inspector.photos import Array
from inspector.support.errors import InspectorError

MOST_GROUPS = 8  # when their number is chosen for the user
FEWEST_OF_KIND = 3  # labelled photos
FOLDS = 5
FEWEST_FOR_NEIGHBOURHOODS = 12  # photos; fewer are mapped by their principal components


@dataclass(frozen=True)
class CodeLength:
    """The results for one code length. The error and the variance are of validation photos."""

    length: int
    error: float
    kept_variance: float
    auroc: float | None
    examples: list[Array] = field(repr=False)  # reconstructions, as BGR bytes


@dataclass(frozen=True, eq=False)
class EncodedPhoto:
    name: str
    batch: str  # or "holdout", or "history"
    label: str | None
    verdict: Verdict
    code: Array = field(repr=False)
    pixels: Array = field(repr=False)  # the aligned part, small
    read: Callable[[], Array] = field(repr=False)


@dataclass(frozen=True)
class Groups:
    members: list[list[EncodedPhoto]]  # the largest first
    purity: float | None  # among those that have a label


@dataclass(frozen=True)
class DefectClassifier:
    """A logistic regression from the frozen code to the kind of defect."""

    kinds: list[str]
    on_codes: Rate  # accuracy, cross-validated
    on_pixels: Rate
    chance: float  # the accuracy of always naming the commonest kind
    model: Any = field(repr=False)

    @property
    def beats_chance(self) -> bool:
        """Whether the accuracy on codes is above chance, with 95% confidence."""
        wrong = Rate(self.on_codes.among - self.on_codes.count, self.on_codes.among)
        return 1 - wrong.at_most() > self.chance

    def suggest(self, code: Array) -> tuple[str, float] | None:
        """Return the likeliest kind and its probability; None unless the head beats chance."""
        if not self.beats_chance:
            return None
        (shares,) = self.model.predict_proba(code[None])
        return str(self.model.classes_[shares.argmax()]), float(shares.max())


def contact_sheet(examples: Sequence[Array], points: Sequence[CodeLength]) -> Array:
    """Draw a BGR picture: a row for each example, and a column for the part and for each length."""
    size, columns = photos.size_of(points[0].examples[0]), []
    for heading, pictures in [("part", examples), *((str(p.length), p.examples) for p in points)]:
        head = np.full((24, size[0], 3), 255, np.uint8)
        cv2.putText(
            head, heading, (2, 17), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (0, 0, 0), 1, cv2.LINE_AA
        )
        columns.append(np.vstack([head, *(photos.resize(picture, size) for picture in pictures)]))
    return np.hstack(columns)


def cluster(codes: Array, count: int) -> Array:
    from sklearn.cluster import KMeans  # scikit-learn is slow to load

    return np.asarray(KMeans(count, n_init=10, random_state=0).fit_predict(codes))


def purity(groups: Sequence[int] | Array, labels: Sequence[Any]) -> float | None:
    """Return the share of labelled photos that have the most common label of their group."""
    pairs = Counter(
        (g, label) for g, label in zip(groups, labels, strict=True) if label is not None
    )
    commonest = {group: number for (group, _), number in reversed(pairs.most_common())}
    return Rate(sum(commonest.values()), pairs.total()).share


class CodeBook:
    def __init__(self, version: int, coded: Sequence[EncodedPhoto]) -> None:
        self.version, self.photos = version, list(coded)
        self._codes = np.array([photo.code for photo in coded])

    @cached_property
    def map(self) -> Array:
        """A 2D position for each photo. Near points are alike; long distances mean little."""
        from sklearn.decomposition import PCA
        from sklearn.manifold import TSNE

        codes = np.pad(self._codes, ((0, 0), (0, 1)))  # a code may be a single number
        if len(codes) < FEWEST_FOR_NEIGHBOURHOODS or codes.shape[1] <= 3:
            return np.asarray(PCA(2, random_state=0).fit_transform(codes), float)
        mapping = TSNE(perplexity=min(30, len(codes) / 4), max_iter=500, random_state=0)
        return np.asarray(mapping.fit_transform(codes), float)

    def nearest(self, code: Array, count: int) -> list[EncodedPhoto]:
        order = np.square(self._codes - code).sum(axis=1).argsort(kind="stable")
        others = [self.photos[place] for place in order if self.photos[place].code is not code]
        return others[:count]

    def groups(self, count: int | None = None) -> Groups:
        """Cluster the rejected photos. Without `count`, the silhouette score chooses how many."""
        from sklearn.metrics import silhouette_score

        rejected = [photo for photo in self.photos if photo.verdict in OUTLINED]
        codes = np.array([photo.code for photo in rejected])
        distinct = len(np.unique(codes, axis=0))
        if distinct < max(3, count or 0) or (count or 1) < 1:
            raise InspectorError(
                "Grouping needs 3 or more rejected photos, and no more groups than photos; "
                f"there are {distinct}."
            )
        tries = [
            cluster(codes, n)
            for n in ([count] if count else range(2, min(MOST_GROUPS + 1, distinct)))
        ]
        best = tries[0] if count else max(tries, key=lambda found: silhouette_score(codes, found))
        members = [
            [p for p, g in zip(rejected, best, strict=True) if g == n] for n in np.unique(best)
        ]
        return Groups(
            sorted(members, key=len, reverse=True), purity(best, [p.label for p in rejected])
        )

    def head(self) -> DefectClassifier:
        from sklearn.linear_model import LogisticRegression
        from sklearn.model_selection import StratifiedKFold, cross_val_predict
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        counts = Counter(p.label for p in self.photos if p.label not in (None, GOOD, DEFECTIVE))
        kinds = {str(kind): number for kind, number in counts.items() if number >= FEWEST_OF_KIND}
        if len(kinds) < 2:
            raise InspectorError(
                f"Suggestions need two kinds of defect with {FEWEST_OF_KIND} labelled photos each."
            )
        labelled = [photo for photo in self.photos if photo.label in kinds]
        labels = np.array([photo.label for photo in labelled])
        model = make_pipeline(StandardScaler(), LogisticRegression(C=0.3, max_iter=2000))
        folds = StratifiedKFold(min(FOLDS, *kinds.values()), shuffle=True, random_state=0)

        def right(inputs: list[Array]) -> Rate:
            guesses = cross_val_predict(model, np.array(inputs, np.float32), labels, cv=folds)
            return Rate(int((guesses == labels).sum()), len(labels))

        codes, chance = [photo.code for photo in labelled], max(kinds.values()) / len(labels)
        figures = right(codes), right([photo.pixels.ravel() for photo in labelled]), chance
        return DefectClassifier(sorted(kinds), *figures, model.fit(np.array(codes), labels))
