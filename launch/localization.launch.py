"""Starts the simulator and robot_localization. Takes the arguments of sim.launch.py."""

from headland_launch.arguments import Given, launch_file
from headland_launch.localization import KEYS, SENSORS, localization
from headland_launch.stack import Stack
from launch import Action, LaunchDescription


def start(given: Given) -> list[Action]:
    stack = Stack(given, SENSORS, KEYS)
    return stack.actions(*localization(stack, has_altitude=True))


def generate_launch_description() -> LaunchDescription:
    own = [("stack_parameters", "", "A parameter file that is laid over the filters'")]
    return launch_file(start, own, topics="drivers")
