"""Decides which label names mean a good or a defective part. A person is asked if unclear."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache

from inspector.inspection.decision import GOOD as GOOD
from inspector.support.errors import InspectorError, UnclearLabels

DEFECTIVE = "defective"
# Names are compared by `key_of`, so "O.K." is "ok" and "not_ok" is "notok".
GOOD_NAMES = frozenset((GOOD, "ok", "okay", "pass", "passed", "normal"))
BAD_NAMES = frozenset(
    (
        *(DEFECTIVE, "defect", "defects", "ng", "nok", "bad", "fail", "failed", "scrap"),
        *("reject", "rejects", "rejected", "anomaly", "anomalies", "anomalous", "abnormal"),
        *("notok", "notgood", "nogood"),
    )
)
# These decide nothing. They only show that a person must be asked.
PERHAPS_GOOD = frozenset(
    (
        *("accept", "accepted", "approved", "conforming", "fine", "perfect", "golden", "none"),
        *("nodefect", "nodefects", "defectfree", "nondefective", "io", "inordnung", "gut"),
        *("gutteile", "bon", "bonne", "conforme", "bueno", "buena", "buono", "bom", "goed"),
        *("dobry", "годен", "良", "良品", "合格", "合格品", "正常", "양품", "정상", "합격"),
    )
)
PERHAPS_BAD = frozenset(
    (
        *("damaged", "faulty", "broken", "nonconforming", "ko", "nio", "nichtinordnung"),
        *("schlecht", "schlechtteile", "ausschuss", "fehler", "defekt", "mauvais", "défaut"),
        *("rebut", "nonconforme", "malo", "defecto", "defectuoso", "scarto", "брак", "不良"),
        *("不良品", "不合格", "不合格品", "異常", "异常", "缺陷", "불량", "불합격"),
    )
)
CODE = re.compile(r"\d+|true|false|yes|no|y|n")  # means good in one table and bad in the next


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """Normalise a name's letter case, spacing and Unicode form, so that names can be compared."""
    return unicodedata.normalize("NFKC", " ".join(name.split())).lower()


@lru_cache(maxsize=4096)
def key_of(name: str) -> str:
    """Reduce a name to a key without dots, dashes and spaces. Signs and numbers (-1) stay whole."""
    name = plain(name)
    return re.sub(r"[\s._/-]+", "", name) if re.search(r"[^\W\d_]", name) else name


@lru_cache(maxsize=4096)
def _words_in(name: str) -> frozenset[str]:
    """Return the name's key, its words, and its key without numbers."""
    parts = *re.split(r"[\W\d_]+", plain(name)), re.sub(r"\d+", "", key_of(name))
    return frozenset((key_of(name), *parts))


def _is_code(name: str) -> bool:
    return bool(CODE.fullmatch(re.sub(r"\W", "", key_of(name)) or "0"))


@dataclass(frozen=True)
class KnownLabels:
    """The names whose meaning a project knows, beside the usual ones. Both hold keys."""

    good: frozenset[str] = frozenset()
    defects: frozenset[str] = frozenset()

    def with_good(self, names: Iterable[str]) -> "KnownLabels":
        return replace(self, good=self.good | set(map(key_of, names)))

    def is_good(self, name: str) -> bool:
        return key_of(name) in GOOD_NAMES or key_of(name) in self.good

    def is_defect(self, name: str) -> bool:
        if self.is_good(name):
            return False
        in_use = key_of(name) in self.defects and not (_is_code(name) or self.may_be_good(name))
        return in_use or key_of(name) in BAD_NAMES

    def may_be_good(self, name: str) -> bool:
        if key_of(name) in BAD_NAMES | PERHAPS_BAD:
            return self.is_good(name)
        return not _words_in(name).isdisjoint(GOOD_NAMES | PERHAPS_GOOD | self.good)

    def may_be_defect(self, name: str) -> bool:
        if self.is_good(name) or key_of(name) in PERHAPS_GOOD:
            return False
        return self.is_defect(name) or not _words_in(name).isdisjoint(BAD_NAMES | PERHAPS_BAD)

    def may_be_label(self, name: str) -> bool:
        return self.may_be_good(name) or self.may_be_defect(name)

    def label_of(self, name: str) -> str:
        """Return the label for a name that a person has typed."""
        if not plain(name):
            raise InspectorError("A label is good, or the name of a kind of defect.")
        if key_of(name) in PERHAPS_GOOD and not self.is_good(name):
            raise InspectorError(
                f"{name} could mean a good part or a kind of defect. Say good, or give the defect "
                "another name."
            )
        return GOOD if self.is_good(name) else plain(name)


@dataclass
class Named:
    """The name that a folder or a table gives each photo, before it is turned into a label."""

    source: str  # where the names come from, such as: the column "result"
    names: list[tuple[str, str, str]] = field(default_factory=list)  # file, name, kind of defect
    refused: dict[str, str] = field(default_factory=dict)  # the reason, by row


@dataclass(frozen=True)
class Labelled:
    labels: dict[str, str]  # by photo file
    refused: dict[str, str]
    good_names: list[str]  # the names that were taken to mean a good part
    answered: dict[str, bool]  # by key: whether a person said good, where that holds next time too


def resolve_labels(named: Named, good: Collection[str] | None, known: KnownLabels) -> Labelled:
    """Give each photo its label. `good` is a person's answer to which names mean a good part."""
    found, answered = sorted({plain(name) for _, name, _ in named.names}), {}
    if good is None:
        unknown = [name for name in found if not (known.is_good(name) or known.is_defect(name))]
        sure = [name for name in found if known.is_good(name)]
        # Beside a name that means good, any other is a kind of defect unless it hints at more.
        if any(not sure or known.may_be_good(name) or _is_code(name) for name in unknown):
            raise UnclearLabels(found, sure)
    else:
        require_among(good, found)
        known = KnownLabels().with_good(good)  # the answer overrules an earlier one
        reusable = (name for name in found if not _is_code(name) and not re.search(r"\d", name))
        keys = set(map(key_of, reusable)) - GOOD_NAMES - BAD_NAMES
        answered = {key: key in known.good for key in keys}

    labels, contradicted = dict[str, str](), set()
    for path, name, kind in named.names:
        # A kind only names the defect. It never makes a part good.
        label = plain(name if not kind or known.may_be_good(kind) else kind)
        label = GOOD if known.is_good(name) else label
        if labels.setdefault(path, label) != label:
            contradicted.add(path)
    return Labelled(
        {path: label for path, label in labels.items() if path not in contradicted},
        named.refused | dict.fromkeys(sorted(contradicted), "The table gives it different labels."),
        [name for name in found if known.is_good(name)],
        answered,
    )


def require_among(answer: Collection[str], names: Collection[str]) -> None:
    if absent := [name for name in answer if key_of(name) not in set(map(key_of, names))]:
        raise InspectorError(f"There is no label {absent[0]}, only: {', '.join(names)}.")
