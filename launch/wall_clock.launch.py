"""Starts the simulator on the system's clock. Takes the arguments of sim.launch.py."""

from headland_launch.arguments import launch_file
from headland_launch.simulator import Simulator
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return launch_file(lambda given: Simulator(given).actions(), clock="wall", namespace="sim")
