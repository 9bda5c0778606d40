"""Runs spread over a Dask cluster of two processes, which listens on the loopback only."""

import numpy
import pytest
from distributed import Client, LocalCluster

import ringdrift


def test_a_cluster_gives_what_this_process_does():
    def integrate(time_s, monitor, state):
        state.total += 0.02 * monitor.error_m
        return state.total

    time_s = numpy.arange(100) / 500
    trace = ringdrift.load({"photonics.temperature_trace": (time_s, 5 * numpy.sin(40 * time_s))})
    scenarios = [trace.set({"photonics.ring.q": q}) for q in (6000, 8000, 11000)]
    scenarios.append(trace.with_controller(integrate, {"total": 0}))
    with LocalCluster(n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None,
                      scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as cluster:
        with Client(cluster) as client:
            results = client.gather(client.map(ringdrift.Scenario.run, scenarios, command="stalls"))
            with pytest.raises(ringdrift.InputError, match='did you mean "stalls"'):
                client.submit(trace.run, "stals").result()

    assert len({result.summary["stalls"]["mean_s"] for result in results}) == len(scenarios)
    for scenario, there in zip(scenarios, results):
        here = scenario.run("stalls")
        assert there.summary == here.summary
        assert there.table("stalls").equals(here.table("stalls"))
