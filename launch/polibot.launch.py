"""Starts the simulator with Polibot. Takes the other arguments of sim.launch.py."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription


def generate_launch_description() -> LaunchDescription:
    sim = str(Path(__file__).with_name("sim.launch.py"))
    return LaunchDescription(
        [IncludeLaunchDescription(sim, launch_arguments=[("robot", "polibot")])]
    )
