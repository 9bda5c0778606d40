"""The module against the program: figures, tables, messages, and inputs from memory."""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy
import pandas
import pytest
from conftest import programs_summary, run_program

import ringdrift

TIME_S = numpy.arange(200) / 500
CELSIUS = 50 + 5 * numpy.sin(40 * TIME_S)
TRACE = "photonics.temperature_trace"
GEOMETRY = {"radius": "5 um", "loss": "3 dB/cm", "coupling": 0.05}
ENDLESS = {"base": "two-gpus", "workload.jitter": 0.1, "simulation.iterations": 100000,
           "photonics.tuner": {"kind": "pi-sampled", "loop.sample_period": "1 us"}}


@pytest.mark.parametrize("command, preset, settings", [
    ("run", "two-gpus", {"photonics.ring.q": 11000, "workload.jitter": 0.1 / 3}),
    ("stalls", "tile-qwen", {"photonics.tuner.rate": "0.03 K/ms"}),
    ("sweep", "two-gpus", {"sweep.photonics.ring.q": [6000, 9000]}),
    ("network", "two-gpus", {}),
    ("ring", "link-today", {})])
def test_figures_and_tables_equal_the_programs_to_the_bit(command, preset, settings):
    scenario = ringdrift.load(preset).set(settings)
    result, brief = scenario.run(command), scenario.run(command, record=False)
    assert not os.listdir()
    sets = [f"--set={key}={value}" for key, value in settings.items()]
    assert brief.summary == programs_summary(command, preset, *sets)
    assert result.summary == programs_summary(command, preset, *sets, "-o", "out", "--no-plots")
    assert str(result).startswith(run_program(command, preset, *sets).stdout.rstrip())

    assert sorted(result.tables) == sorted(path.stem for path in Path("out").glob("*.csv"))
    for name in result.tables:
        table = result.table(name).replace([numpy.inf, -numpy.inf], numpy.nan)  # as in a file
        written = pandas.read_csv(f"out/{name}.csv", float_precision="round_trip")
        pandas.testing.assert_frame_equal(table, written, check_exact=True, check_dtype=False)
    for name in result.attachments:
        assert result.attachment(name) == Path("out", name).read_bytes()


def test_a_table_has_natural_types_and_is_the_callers_own():
    result = ringdrift.load("two-gpus").run()
    stalls = result.table("stalls")
    assert [dtype.kind for dtype in stalls.dtypes] == ["O", "f", "f", "f", "i"]
    stalls.loc[:, "start_s"] *= -1
    assert (result.table("stalls").start_s > 0).all()
    with pytest.raises(ringdrift.InputError, match='no table "heat"; it has .*temperature'):
        result.table("heat")
    with pytest.raises(ringdrift.InputError, match="ran without record"):
        ringdrift.load("two-gpus").run(record=False).table("temperature")


def test_a_preset_a_path_and_a_dict_give_one_scenario_which_set_leaves_alone():
    Path("mine.yaml").write_text("base: two-gpus\nphotonics: {ring: {q: 9000}}\n")
    preset = ringdrift.load("two-gpus")
    forms = [ringdrift.load("mine.yaml"), ringdrift.load(Path("mine.yaml")),
             ringdrift.load({"base": Path("mine.yaml")}),
             ringdrift.load({"base": "two-gpus", "photonics": {"ring.q": numpy.int64(9000)}}),
             preset.set({"photonics.ring.q": 9000}), preset.set("photonics.ring.q: 9000")]
    assert len({form.yaml() for form in forms}) == 1
    assert (preset["photonics.ring.q"], forms[0]["photonics.ring.q"]) == (8000, 9000)
    assert forms[0].set({"photonics.ring.q": None}).yaml() == preset.yaml()
    assert (preset["photonics.tuner.rate"], preset[TRACE]) == ("0.0625 K/ms", None)
    assert preset.set({"photonics.ring.geometry": GEOMETRY})["photonics.ring.q"] is None
    assert "two-gpus" in ringdrift.presets() and "optimize placement" in ringdrift.commands()


@pytest.mark.parametrize("key, value, error, status", [
    ("photonics.q", 1, ringdrift.InputError, 2),
    ("photonics.tuner.rate", 250, ringdrift.InputError, 2),
    ("photonics.tuner.kind", "custom", ringdrift.InputError, 2),
    ("photonics.tuner.kind", "none", ringdrift.SimulationError, 1)])
def test_a_failure_has_the_programs_message(key, value, error, status):
    with pytest.raises(error) as caught:
        ringdrift.load("two-gpus").set({key: value}).run()
    done = run_program("run", "two-gpus", f"--set={key}={value}")
    assert (done.returncode, done.stderr) == (status, f"ringdrift: {caught.value}\n")


@pytest.mark.parametrize("action, message", [
    (lambda s: ringdrift.load("two-gpu"), "nearest preset is two-gpus"),
    (lambda s: ringdrift.load("two-gpus\0.yaml"), "NUL"),
    (lambda s: ringdrift.load(7), "expected a dict"),
    (lambda s: s.run("stals"), 'did you mean "stalls"'),
    (lambda s: s.run("fit"), "takes FILE"),
    (lambda s: s.run("run", "mixtral"), "no files"),
    (lambda s: s.run(threads=-1), "number of threads"),
    (lambda s: s["photonics.ring"], "more than one value"),
    (lambda s: s.set({"photonics.ring.q": {1}}), "not a set"),
    (lambda s: s.set({TRACE: CELSIUS}), "needs its times"),
    (lambda s: s.set({TRACE: numpy.array([TIME_S, CELSIUS])}), "transpose"),
    (lambda s: s.set({TRACE: (TIME_S, CELSIUS[1:])}), "differ in length"),
    (lambda s: s.set({TRACE: (TIME_S, CELSIUS * numpy.nan)}).run("stalls"),
     rf"^{TRACE}-\w+.csv:2:ring0: .NaN. is not a finite number")])
def test_bad_arguments_are_named(action, message):
    with pytest.raises(ringdrift.InputError, match=message):
        action(ringdrift.load("two-gpus"))


def test_a_notebook_shows_the_callers_line_and_the_message():
    with pytest.raises(ringdrift.InputError) as caught:
        ringdrift.load().run("stals")
    line, message = caught.value._render_traceback_()
    assert line.endswith('.run("stals")') and message == f"InputError: {caught.value}"


def test_every_form_of_a_trace_gives_what_its_file_does():
    frame = pandas.DataFrame({"time_s": TIME_S, "ring0": CELSIUS})
    Path("trace.csv").write_text("time_s,ring0\n" + "".join(
        f"{t!r},{c!r}\n" for t, c in zip(TIME_S.tolist(), CELSIUS.tolist())))
    expected = programs_summary("stalls", f"--set={TRACE}=trace.csv")
    assert expected["stalls"]["count"] > 0
    spans = pandas.to_timedelta(numpy.arange(200) * 2, "ms")
    dates = pandas.Timestamp("2026-01-01", tz="UTC") + spans
    for form in [frame, frame.set_index("time_s"), frame.set_index("time_s", drop=False),
                 frame.set_axis(range(5, 205)), frame[["ring0", "time_s"]], frame.to_numpy(),
                 frame.to_records(index=False), pandas.DataFrame(frame.to_numpy()),
                 (TIME_S, CELSIUS), (frame.time_s, frame.ring0), pandas.Series(CELSIUS, TIME_S),
                 pandas.Series(CELSIUS, spans), pandas.Series(CELSIUS, dates, name="ring0"),
                 pandas.DataFrame({"when": dates, "ring0": CELSIUS}),
                 pandas.DataFrame({"Time (ms)": numpy.arange(200) * 2, "ring0": CELSIUS})]:
        assert ringdrift.load({TRACE: form}).run("stalls", record=False).summary == expected, form


def test_a_power_array_gives_what_its_file_does():
    Path("power.csv").write_text("time_s,gpu0,gpu1\n0,700,84\n0.012,84,700\n0.1,84,700\n")
    power = numpy.array([[0, 700, 84], [0.012, 84, 700], [0.1, 84, 700]])
    result = ringdrift.load("two-gpus").set({"thermal.power_trace": power}).run("thermal")
    expected = programs_summary("thermal", "two-gpus", "--set=thermal.power_trace=power.csv")
    assert result.summary["thermal"] == expected["thermal"]


def test_every_form_of_a_spectrum_gives_its_q():
    nm = numpy.linspace(1548, 1552, 401)
    power = 1 - 0.9 / (1 + ((nm - 1550) / 0.1) ** 2)
    for form in [(nm, power), numpy.column_stack((nm * 1e-9, 10 * numpy.log10(power))),
                 pandas.Series(power, nm),
                 pandas.DataFrame({"wavelength_um": nm / 1e3, "through_mw": 5 * power})]:
        ring = ringdrift.load().set(ringdrift.fit(form).attachment("ring.yaml"))
        assert ring["photonics.ring.q"] == 1550 / 0.2


def test_a_folder_runs_again_after_its_arrays_have_gone(monkeypatch, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    scenario = ringdrift.load({TRACE: (TIME_S, 2 * CELSIUS)}).set({TRACE: (TIME_S, CELSIUS)})
    gc.collect()
    assert len(list(scratch.iterdir())) == 1
    result = scenario.run("stalls", folder="run #1", record=False)
    del scenario
    gc.collect()
    assert not list(scratch.iterdir())
    assert programs_summary("stalls", "run #1/scenario.yaml") == result.summary


def run_stalls(scenario):
    return scenario.run("stalls", threads=2)


def test_scenarios_and_results_pickle_into_a_forked_process_and_back():
    scenario = ringdrift.load("two-gpus").set({TRACE: (TIME_S, CELSIUS), "photonics.ring.q": 9e3})
    here, stored = run_stalls(scenario), pickle.dumps(scenario)
    del scenario
    with multiprocessing.get_context("fork").Pool(1) as pool:
        there = pool.apply_async(run_stalls, [pickle.loads(stored)]).get(60)
    assert there.summary == here.summary and there.plots == here.plots
    assert there.table("temperature").equals(here.table("temperature"))


def test_a_result_shows_its_headline_and_plots_and_keeps_names_as_text(monkeypatch):
    trace = pandas.DataFrame({"time_s": TIME_S, "<b>": CELSIUS})
    stored = pickle.dumps(ringdrift.load({TRACE: trace, "photonics.tuner.kind": "none"})
                          .run("stalls"))
    result = pickle.loads(stored)
    page = result._repr_html_()
    assert result.headline in page and "&lt;b&gt;" in page and page.count("<b>") == 1
    assert page.count("data:image/png;base64,iVBOR") == len(result.plots) > 0
    result.plot("timeline").save("timeline.pdf")
    assert Path("timeline.pdf").read_bytes().startswith(b"%PDF")

    monkeypatch.setenv("PATH", "")
    result = pickle.loads(stored)
    assert "gnuplot is not installed" in result._repr_html_()
    with pytest.raises(ringdrift.OutputError, match="gnuplot is not installed"):
        result.plot("timeline")


def assert_the_run_ends():
    for thread in threading.enumerate():
        if thread.name == "ringdrift":
            thread.join(60)
            assert not thread.is_alive()


def test_python_runs_meanwhile_and_ctrl_c_stops_the_run():
    stages = []

    # This runs only if the library has let go of the GIL.
    def interrupt(stage, done, total):
        stages.append(stage)
        if stage.startswith("iteration"):
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(60)

    with pytest.raises(KeyboardInterrupt):
        ringdrift.load(ENDLESS).run(record=False, threads=1, progress=interrupt, folder="out")
    assert_the_run_ends()
    assert stages[-1].startswith("iteration") and not os.listdir()


def test_a_line_shows_the_progress_and_is_wiped(monkeypatch):
    written = []

    class Terminal:
        def isatty(self):
            return True

        def flush(self):
            if len(written) == 1:
                os.kill(os.getpid(), signal.SIGINT)

        def write(self, text):
            written.extend([text] if text else [])

    monkeypatch.setattr(sys, "stderr", Terminal())
    monkeypatch.setattr(ringdrift._running, "_FIRST_SHOWN_S", 0)
    with pytest.raises(KeyboardInterrupt):
        ringdrift.load(ENDLESS).run(record=False, threads=1)
    assert_the_run_ends()
    assert written[0].startswith("\rringdrift: ") and "so far" in written[0]
    assert written[-1] == "\r" + " " * (len(written[0]) - 2) + "\r"
