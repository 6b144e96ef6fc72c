"""Starts the simulator in lockstep. Takes the arguments of sim.launch.py."""

from headland_launch.arguments import Given, launch_file
from headland_launch.simulator import Simulator
from launch import Action, LaunchDescription


def start(given: Given) -> list[Action]:
    return Simulator(given, ["lockstep.enabled=true", f"lockstep.rate={given['rate']}"]).actions()


def generate_launch_description() -> LaunchDescription:
    return launch_file(start, [("rate", "100", "Commands in a simulated second")])
