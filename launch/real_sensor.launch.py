"""Puts a real device in a sensor's place. Takes the arguments of sim.launch.py."""

from headland_launch.arguments import Given, launch_file
from headland_launch.simulator import Simulator
from launch import Action, LaunchDescription

ARGUMENTS = [
    ("sensor", "imu", "The first robot's sensor"),
    ("topic", "/imu/data", "The device's topic"),
    ("restamp", "false", "Whether to stamp on arrival"),
    ("on_stale", "report", "Or simulate"),
]


def start(given: Given) -> list[Action]:
    source = f"robots.0.sensors.{given['sensor']}.source"
    keys = [f"{source}.{key}={given[key]}" for key in ("topic", "restamp", "on_stale")]
    return Simulator(given, keys).actions()


def generate_launch_description() -> LaunchDescription:
    return launch_file(start, ARGUMENTS, clock="wall", namespace="sim")
