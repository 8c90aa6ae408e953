import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector import Cancelled
from inspector.support.parallel import parallel_map
from inspector.support.progress import map_with_progress


@given(st.lists(st.integers(), max_size=12), st.integers(1, 3))
def test_answers_keep_their_order_and_few_items_are_taken_ahead(items, workers):
    taken, answers = [], []
    for answer in parallel_map(str, (taken.append(item) or item for item in items), workers):
        answers.append(answer)
        assert len(taken) <= len(answers) + workers
    assert answers == list(map(str, items))


def test_two_items_are_worked_on_at_once():
    both = threading.Barrier(2, timeout=10)
    assert sorted(parallel_map(lambda _: both.wait(), range(2))) == [0, 1]


def test_an_error_comes_in_its_turn():
    answers = parallel_map(lambda number: 1 / number, [1, 0, 2])
    assert next(answers) == 1
    with pytest.raises(ZeroDivisionError):
        next(answers)


def test_no_work_goes_on_after_a_cancel():
    def cancel(progress):
        if progress.fraction:
            raise Cancelled

    threads = []
    with pytest.raises(Cancelled):
        list(
            map_with_progress(
                cancel, "", lambda _: threads.append(threading.current_thread()), range(99)
            )
        )
    assert 0 < len(threads) < 9
    assert not any(thread.is_alive() for thread in threads)
