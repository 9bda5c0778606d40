"""Controllers in Python and in C, against the built-in sampled PI loop."""

import pickle
import threading

import numpy
import pandas
import pytest
from conftest import code_blocks, compile_library

import ringdrift

KP, KI = 0.1, 400.0
LOOP = {"sample_period": "200 us", "heater_lag": "100 us"}
SYSTEM = ringdrift.load("two-gpus").set({"photonics.tuner.loop": LOOP, "simulation.iterations": 3})
REPLICATED = {"workload.jitter": 0.05, "simulation": {"iterations": None, "max_iterations": 16}}
C_SOURCE = code_blocks("docs/reference/controllers.md", "c")[0]


def pi_on(reading):
    def pi(time_s, monitor, state):
        error = getattr(monitor, reading)
        integral = state.integral + KI * monitor.period_s * error
        drive = integral + KP * error
        if monitor.least_drive_m <= drive <= monitor.most_drive_m:
            state["integral"] = integral
        return drive

    return pi


@pytest.mark.parametrize("command, kind, settings", [
    ("run", "pi-sampled", {}),
    ("run", "pi-sampled", {"photonics.tuner.heater.crosstalk": "10 %",
                           "photonics.link.self_heating": 0.1}),
    ("stalls", "pi-sampled", {}),
    ("stalls", "pi-sampled", {"photonics.tuner.heater.bias": "100 pm",
                              "photonics.ring.design_temperature": "64 C"}),
    ("stalls", "pi-dithered", {"photonics.tuner.lock_loss": {"enabled": True, "capture": 0.3}})])
def test_a_pi_loop_in_python_matches_the_built_in_one(command, kind, settings):
    system = SYSTEM.set(settings)
    built_in = system.set({"photonics.tuner": {
        "kind": kind, "loop": {"proportional_gain": KP, "integral_gain": f"{KI} /s"}}}).run(command)
    reading = "error_m" if kind == "pi-sampled" else "dithered_error_m"
    own = system.with_controller(pi_on(reading), {"integral": 0}).run(command)

    assert built_in.summary["stalls"]["count"] > 0
    # The two round differently, and a stall's ends are found to a picosecond.
    pandas.testing.assert_frame_equal(own.table("stalls"), built_in.table("stalls"), rtol=0,
                                      atol=1e-10)
    for group, key in [("energy", "tuning_j"), ("stalls", "lock_losses")] + (
            [("iteration", "slowdown")] if command == "run" else []):
        assert own.summary[group][key] == pytest.approx(built_in.summary[group][key], rel=1e-9)


def test_c_and_python_give_the_same_bytes_on_any_number_of_threads():
    def pi(time_s, monitor, state):
        state.integral += state.ki * monitor.period_s * monitor.error_m
        return state.integral + state.kp * monitor.error_m

    compile_library(C_SOURCE, "pi.so")
    varied, state = SYSTEM.set(REPLICATED), {"integral": 0, "kp": KP, "ki": KI}
    compiled = pickle.dumps(varied.with_controller(ringdrift.CFunction("pi.so", "pi"), state))
    compile_library(C_SOURCE.replace("return", "return 1e-3 +"), "pi.so")
    results = [scenario.run(record=False, threads=threads).summary for threads in (1, 3)
               for scenario in (pickle.loads(compiled), varied.with_controller(pi, state))]
    assert results[0]["iteration"]["replicas"] > 1 and results[0]["stalls"]["count"] > 0
    assert all(result == results[0] for result in results)

    with pytest.raises(ringdrift.SimulationError, match="a shift of 0.001 m"):
        varied.with_controller(ringdrift.CFunction("pi.so", "pi"), state).run()
    with pytest.raises(ringdrift.InputError, match='no function "pid"'):
        ringdrift.CFunction("pi.so", "pid")


def test_a_controller_drives_a_ferroelectric_level_by_level():
    ramp = {"photonics.temperature_trace": numpy.array([[0, 50], [1, 55]]),
            "photonics.tuner.ferroelectric": {"states": 101, "dead_band": 0}}
    result = SYSTEM.set(ramp).with_controller(
        lambda time_s, monitor, state: -400e-12 * time_s, actuator="ferroelectric").run("stalls")
    assert result.summary["ring"]["tuner"] == "ferroelectric-custom"
    assert (result.summary["stalls"]["writes"], result.summary["stalls"]["windows"]) == (40, 0)
    # Levels are 10 pm apart, and a write follows the next sample, 200 us later at most.
    assert 4.5e-12 < result.table("detuning").ring0.abs().max() < 5e-12 + 400e-12 * 210e-6


@pytest.mark.parametrize("command, settings, threads", [
    ("run", REPLICATED, 2), ("stalls", {}, 1),
    ("stalls", {"thermal.solver": "coarse-steps"}, 1),
    ("sweep", {"sweep.photonics.ring.q": [6000, 9000]}, 2),
    ("compare", {"compare.tuners": ["custom", "ideal"]}, 1)])
def test_an_exception_in_a_controller_reaches_the_caller(command, settings, threads):
    def faulty(time_s, monitor, state):
        return 0 if time_s < 0.02 else 1 / 0

    with pytest.raises(ZeroDivisionError) as caught:
        SYSTEM.set(settings).with_controller(faulty).run(command, threads=threads)
    assert caught.traceback[-1].name == "faulty"


def test_an_interrupt_stops_a_controller_at_once():
    called, calls = threading.Event(), []

    def slow(time_s, monitor, state):
        calls.append(time_s)
        called.set()
        threading.Event().wait(0.02)
        return 0

    def interrupt(stage, done, total):
        if called.is_set():
            calls.clear()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        SYSTEM.with_controller(slow).run("stalls", progress=interrupt)
    threading.Event().wait(0.1)
    assert len(calls) <= 1


class Integrator:
    total = 0.0

    def __call__(self, time_s, monitor, state):
        self.total += 0.1 * monitor.error_m
        return self.total


@pytest.mark.parametrize("function, state, error, message", [
    (Integrator(), {}, ringdrift.SimulationError, "keep all that it remembers in its state"),
    (lambda t, monitor, state: 0, {}, ringdrift.SimulationError, "its controller does not hold"),
    (lambda t, monitor, state: None, {}, TypeError, "must return its drive"),
    (lambda t, monitor, state: setattr(state, "sum", 1), {"total": 0}, AttributeError, "sum"),
    (Integrator(), {"history": range(33)}, ringdrift.InputError, "at most 32"),
    (Integrator(), {"mode": "idle"}, ringdrift.InputError, "maps names to numbers"),
    (lambda error: error, {}, ringdrift.InputError, r"takes \(time_s, monitor, state\)"),
    ("pid.py", {}, ringdrift.InputError, "a controller is a function")])
def test_a_controller_that_cannot_work_is_named(function, state, error, message):
    with pytest.raises(error, match=message):
        SYSTEM.with_controller(function, state).run(record=False)


def test_a_kind_that_is_set_later_holds_and_a_sweep_is_never_resumed():
    own = SYSTEM.with_controller(pi_on("error_m"), {"integral": 0})
    assert own.set({"photonics.tuner.kind": "ideal"}).run(record=False).summary["ring"][
        "tuner"] == "ideal"
    sweep = own.set({"sweep.photonics.ring.q": [6000, 9000]})
    sweep.run("sweep", folder="out", record=False)
    with pytest.raises(ringdrift.InputError, match="a folder of its own"):
        sweep.run("sweep", folder="out", record=False)
