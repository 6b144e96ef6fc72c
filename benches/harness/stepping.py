"""Times the same steps in a loop in Rust and in one in Python, and prints the seconds as JSON."""

import json
import sys
import time

import headland

from .cases import NO_IMAGING
from .process import ROOT

STEPS = 1000
TURNS = 20


def main(fidelity: str) -> None:
    robot = {"fidelity": fidelity, "sensors": NO_IMAGING}
    overrides = {"world.terrain.soil": "sandy_loam", "robots.0": robot}
    simulation = headland.Simulation(ROOT / "benches" / "drive.yaml", overrides)
    simulation.advance(1)
    start = simulation.snapshot()

    def step_s(steps_a_call: int) -> float:
        simulation.restore(start)
        began = time.thread_time()
        for _ in range(STEPS // steps_a_call):
            simulation.step(steps_a_call)
        return (time.thread_time() - began) / STEPS

    turns = [[step_s(steps) for steps in (STEPS, 1, 10)] for _ in range(TURNS)]
    rust, single, tens = map(min, zip(*turns, strict=True))
    print(json.dumps({"rust": rust, "single": single, "tens": tens}))


if __name__ == "__main__":
    main(sys.argv[1])
