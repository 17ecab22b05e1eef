import threading
import time
import weakref
from concurrent.futures import CancelledError

import pytest

from yelpfe.engine import Progress, open_engine, stop_if_abandoned
from yelpfe.engine.runner import FAN_IN, InlineRunner
from yelpfe.engine.session import ROOM_FOR_A_THREAD


class Sum:
    def __init__(self, items):
        self.items = items


@pytest.mark.parametrize("n_items", [1, 2, FAN_IN, FAN_IN + 1, FAN_IN**2, FAN_IN**5 - 1])
def test_a_tree_sum_adds_each_item_once_and_holds_few_partial_sums(n_items):
    alive, held, done = weakref.WeakSet(), [], []

    def tracked(items):
        alive.add(made := Sum(items))
        held.append(len(alive))
        return made

    def add(*sums):
        return tracked([item for one in sums for item in one.items])

    runner = InlineRunner()
    total = runner.fetch(runner.fold(lambda item: tracked([item]), range(n_items), add=add, on_done=done.append))
    assert sorted(total.items) == sorted(done) == list(range(n_items))
    assert max(held) <= 5 * FAN_IN  # five levels at most


def test_map_takes_items_only_as_it_needs_them():
    items = iter(range(100))
    assert next(InlineRunner().map(pow, items, 2)) == (0, 0)
    assert next(items) < 5


@pytest.mark.parametrize(("options", "n_tasks"), [({}, 1), ({}, 2), ({"workers": 2}, 1)])
def test_a_small_job_starts_no_cluster(options, n_tasks):
    with open_engine(options) as engine:
        assert isinstance(engine.runner(n_tasks, 1000), InlineRunner)


def test_threads_run_side_by_side_and_take_handles_as_arguments():
    both_running = threading.Barrier(2, timeout=30)

    def scaled(item, factor):
        both_running.wait()
        return item * factor

    with open_engine({"workers": 2}) as engine:
        runner = engine.runner(100, 10**9, in_threads=True)
        assert [result for _, result in runner.map(scaled, range(20), runner.share(3))] == list(range(0, 60, 3))
        with pytest.raises(ZeroDivisionError):
            runner.call(divmod, 1, 0)


def test_threads_are_as_many_as_fit_in_memory(monkeypatch):
    monkeypatch.setattr("dask.system.CPU_COUNT", 64)
    monkeypatch.setattr("yelpfe.engine.needs.free_memory", lambda: 3 * ROOM_FOR_A_THREAD + 1)
    with open_engine({}) as by_default, open_engine({"workers": 3}) as three:
        assert len({engine.runner(9, 0, in_threads=True).window() for engine in (by_default, three)}) == 1


def test_a_thread_gives_up_its_task_when_the_job_has_ended():
    has_begun = threading.Event()

    def long_task():
        for _ in range(3000):
            stop_if_abandoned()
            has_begun.set()
            time.sleep(0.01)

    with open_engine({}) as engine:
        task = engine.runner(2, 0, in_threads=True).submit(long_task)
        assert has_begun.wait(30)
    with pytest.raises(CancelledError):
        task.result()


def test_an_inner_job_shares_the_engine_unless_it_has_options():
    with open_engine({"progress": False}) as outer, open_engine({}) as inner, open_engine({"workers": 1}) as own:
        assert inner is outer is not own
    with open_engine({}) as later:
        assert later is not outer


@pytest.mark.parametrize("shown", [True, False])
def test_progress_is_plain_lines_on_standard_error(capsys, shown):
    with Progress("Counting", 4, "reviews", shown=shown) as progress:
        progress.advance(1)
    printed = capsys.readouterr()
    assert printed.out == ""
    assert printed.err.startswith("Counting: 25%, ") if shown else printed.err == ""
    assert "\x1b" not in printed.err
