import pytest

from inspector import InspectorError
from inspector.evaluation.labels import labels_in


def labels(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return list(labels_in(folder, needs_good=True).values())


def test_the_good_folder_may_be_called_ok_in_any_case(tmp_path):
    assert labels(tmp_path, "NG/monday/a.png", "OK/a.png") == ["NG", "good"]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["fine/a.png", "scrap/a.png"], "not clear which"),
        (["a.png", "good/b.png"], "has no label"),
        (["test/good/a.png", "test/dent/a.png"], "lies deeper"),
    ],
)
def test_unclear_folders_are_not_guessed_at(tmp_path, names, message):
    with pytest.raises(InspectorError, match=message):
        labels(tmp_path, *names)
