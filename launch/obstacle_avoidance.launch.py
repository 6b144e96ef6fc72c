"""Starts the simulator, and obstacle_avoider as its driver. Takes sim.launch.py's arguments."""

from headland_launch.arguments import Given, launch_file, node
from headland_launch.simulator import Simulator
from launch import Action, LaunchDescription

ARGUMENTS = [
    ("obstacles", "none", "markers or obstacles to steer by scenario/obstacles, not the lidar"),
    ("pilot_parameters", "", "A ROS parameter file for obstacle_avoider"),
]


def start(given: Given) -> list[Action]:
    keys = ["robots.0={pilot: null}", f"obstacles.message={given['obstacles']}"]
    files = [given["pilot_parameters"]] if given["pilot_parameters"] else []
    own = {"obstacles.message": given["obstacles"], "topics": given["topics"]}
    pilot = node(given, "headland", "obstacle_avoider", parameters=[*files, own])
    return [*Simulator(given, keys).actions(), pilot]


def generate_launch_description() -> LaunchDescription:
    return launch_file(start, ARGUMENTS, scenario="obstacle_avoidance", topics="native")
