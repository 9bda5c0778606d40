"""ringdrift: how long does a training iteration take on a photonic interconnect whose rings drift?

    scenario = ringdrift.load("mixtral").set({"photonics.ring.q": 11000})
    result = scenario.run()
    result.summary["iteration"]["slowdown"]
    result.table("temperature")

The simulator is the C library libringdrift, which the program `ringdrift` is built from too.
"""

from ._controller import CFunction, Monitor, State
from ._errors import Error, InputError, OutputError, SimulationError
from ._library import get as _get
from ._result import Plot, Result
from ._scenario import Scenario, commands, fit, load, presets

__all__ = ["CFunction", "Error", "InputError", "Monitor", "OutputError", "Plot", "Result",
           "Scenario", "SimulationError", "State", "commands", "fit", "load", "presets"]
__version__: str = _get("rdr_version").decode()

# Tracebacks, help and pickles then use the public names.
for _name in __all__:
    globals()[_name].__module__ = __name__
