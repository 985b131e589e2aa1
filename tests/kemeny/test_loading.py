"""A short limit does not wait for numba, and a forked worker does not wait for our threads."""

import os
import threading

import pytest

import rankagg as ra
from rankagg.numeric import jit
from rankagg.numeric.loader import Loader
from rankagg.solver import driver
from tests import naive
from tests.conftest import run_python


@pytest.fixture
def loading(monkeypatch):
    """No kernel is loaded until this event is set."""
    done = threading.Event()
    monkeypatch.setattr(jit.Kernel, "is_loaded", False)
    monkeypatch.setattr(driver, "KERNELS", Loader(done.wait))
    yield done
    done.set()


@pytest.mark.parametrize("rule", [ra.kemeny, ra.slater, ra.kemeny_snell, ra.squared_kemeny])
def test_a_short_search_returns_while_the_kernels_load(loading, rule):
    found = rule(ra.generate.uniform(60, 7, rng=1), time_limit=0.05).certificate
    assert found.lower_bound < found.cost
    assert not found.optimal


def test_the_order_meanwhile_is_close_and_later_ones_are_proved(loading):
    tally = ra.Pairwise.from_profile(ra.generate.uniform(40, 7, rng=1))
    quick = ra.kemeny(tally, time_limit=0.2)
    assert not quick.optimal
    assert quick.certificate.cost == naive.costs(tally.support, quick.ranking.levels[None])[0]
    least = ra.kemeny(tally).certificate.cost
    assert quick.certificate.lower_bound <= least <= quick.certificate.cost < 1.02 * least
    loading.set()
    assert ra.kemeny(tally, time_limit=0.9).optimal


def test_a_small_search_is_proved_while_the_kernels_load(loading):
    assert ra.kemeny(ra.generate.uniform(9, 3, rng=1), time_limit=0).optimal


def run(code):
    return run_python("import os, rankagg as ra\n" + code)


def test_warming_up_loads_every_kernel_of_the_search():
    code = """
from rankagg.numeric import jit
ra.warm_up()
sized, cold = jit.Kernel.sized, set()
def spy(kernel, steps):
    if not kernel.is_loaded:
        cold.add(kernel.__name__)
    return sized(kernel, steps)
jit.Kernel.sized = spy
ra.kemeny(ra.generate.uniform(320, 5), time_limit=1).winners
print(sorted(cold))
"""
    assert run(code) == "[]\n"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_worker_forked_while_the_kernels_load_can_search():
    code = """
profile = ra.generate.uniform(30, 7, rng=1)
ra.kemeny(profile, time_limit=0.01, method="ilp")
ra.kemeny([[0, 1, 2], [1, 2, 0], [2, 0, 1]], method="ilp")
if os.fork() == 0:
    print(ra.kemeny(profile).optimal, ra.kemeny(profile, method="ilp").optimal, flush=True)
    os._exit(0)
os.wait()
"""
    assert run(code) == "True True\n"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_between_two_kernels_lets_the_loader_finish():
    code = """
import faulthandler, time
from rankagg.numeric import jit
faulthandler.dump_traceback_later(190, exit=True)
ra.kemeny(ra.generate.uniform(150, 5), time_limit=0.01)
while not jit._numba.cache_info().currsize:
    time.sleep(0.005)
if os.fork() == 0:
    os._exit(0)
print(os.wait()[1])
"""
    assert run(code) == "0\n"
