"""Headland, a simulator for off-road robots. `headland.gym` has a Gymnasium environment."""

from ._batch import Batch
from ._native import SimulationError, __version__
from ._readings import Fix, Imu, Joints, Scan, State
from ._simulation import NoSample, Robot, Simulation
from ._sweep import sweep

__all__ = [
    "Batch",
    "Fix",
    "Imu",
    "Joints",
    "NoSample",
    "Robot",
    "Scan",
    "Simulation",
    "SimulationError",
    "State",
    "__version__",
    "sweep",
]
