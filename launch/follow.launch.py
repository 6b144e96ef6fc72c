"""Shows a real robot the virtual field. Takes the arguments of sim.launch.py."""

from headland_launch.arguments import Given, launch_file
from headland_launch.simulator import Simulator
from launch import Action, LaunchDescription

ARGUMENTS = [
    ("odometry_topic", "/odom", "The real robot's odometry"),
    ("gnss_topic", "", "Its fixes, in place of odometry"),
    ("imu_topic", "/imu/data", "Its heading, for the fixes"),
]


def start(given: Given) -> list[Action]:
    topics = ("gnss_topic", "imu_topic") if given["gnss_topic"] else ("odometry_topic",)
    keys = ["robots.0.fidelity=follow", *(f"robots.0.follow.{key}={given[key]}" for key in topics)]
    return Simulator(given, keys).actions()


def generate_launch_description() -> LaunchDescription:
    return launch_file(start, ARGUMENTS, clock="wall", namespace="sim")
