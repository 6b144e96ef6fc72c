"""Starts `headland serve` and cosim_node. Takes the arguments of sim.launch.py."""

from headland_launch.arguments import launch_file
from headland_launch.simulator import Simulator
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return launch_file(
        lambda given: Simulator(given).actions(), server="127.0.0.1:5555", serve="true"
    )
