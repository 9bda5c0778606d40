"""Runs spread over a Dask cluster of two processes, which listens on the loopback only."""

import numpy
import psutil
import pytest
from distributed import Client, LocalCluster

import ringdrift

LOOPBACK = "127.0.0.1"


def listening_addresses():
    """Dask's HTTP servers listen on every interface unless each is given an address."""
    own = psutil.Process()
    return {socket.laddr.ip for process in (own, *own.children(recursive=True))
            for socket in process.connections() if socket.status == psutil.CONN_LISTEN}


def test_a_cluster_gives_what_this_process_does():
    def integrate(time_s, monitor, state):
        state.total += 0.02 * monitor.error_m
        return state.total

    time_s = numpy.arange(100) / 500
    trace = ringdrift.load({"photonics.temperature_trace": (time_s, 5 * numpy.sin(40 * time_s))})
    scenarios = [trace.set({"photonics.ring.q": q}) for q in (6000, 8000, 11000)]
    scenarios.append(trace.with_controller(integrate, {"total": 0}))
    with LocalCluster(n_workers=2, threads_per_worker=2, host=LOOPBACK,
                      dashboard_address=f"{LOOPBACK}:0",
                      worker_dashboard_address=f"{LOOPBACK}:0") as cluster:
        assert listening_addresses() == {LOOPBACK}
        with Client(cluster) as client:
            results = client.gather(client.map(ringdrift.Scenario.run, scenarios, command="stalls"))
            with pytest.raises(ringdrift.InputError, match='did you mean "stalls"'):
                client.submit(trace.run, "stals").result()

    assert len({result.summary["stalls"]["mean_s"] for result in results}) == len(scenarios)
    for scenario, there in zip(scenarios, results):
        here = scenario.run("stalls")
        assert there.summary == here.summary
        assert there.table("stalls").equals(here.table("stalls"))
