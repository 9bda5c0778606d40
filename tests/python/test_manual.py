"""Runs the manual's Python, and checks what the pages say of it."""

import numpy
import pandas
import pytest
from conftest import code_blocks, compile_library


def run_page(page):
    names = {"__name__": "page"}
    exec(compile("\n".join(code_blocks(page, "python")), page, "exec"), names)
    return names


def test_the_guide_goes_from_a_spectrum_to_better_gains():
    nm = numpy.linspace(1548, 1552, 801)
    noise = numpy.random.default_rng(1).normal(0, 0.003, nm.size)
    pandas.DataFrame({"wavelength_nm": nm,
                      "through_mw": 1 - 0.9 / (1 + ((nm - 1550) / 0.1) ** 2) + noise}
                     ).to_csv("spectrum.csv", index=False)
    names = run_page("docs/guides/controller.md")
    first, best, linear = (names[name].summary["iteration"] for name in ("first", "best", "linear"))
    assert names["first"].summary["ring"]["q"] == pytest.approx(7750, rel=0.01)
    assert 1.75 < first["slowdown_low"] < first["slowdown"] < first["slowdown_high"] < 1.85
    assert best["slowdown_high"] < 1.05
    assert linear["slowdown"] == pytest.approx(best["slowdown"], rel=1e-9)


def test_the_page_on_controllers_runs():
    compile_library(code_blocks("docs/reference/controllers.md", "c")[0], "pi.so")
    assert run_page("docs/reference/controllers.md")["result"].summary["stalls"]["windows"] == 0


def test_the_page_on_the_module_runs():
    names = run_page("docs/reference/python.md")
    assert names["stalls"].summary["stalls"]["windows"] > 0
    assert names["slowdown_at"](11000) == names["result"].summary["iteration"]["slowdown"]
