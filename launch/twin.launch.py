"""Starts twin_node, and a simulator as its robot. Takes the arguments of sim.launch.py."""

from headland_launch.arguments import Given, is_on, launch_file, node
from headland_launch.simulator import Simulator, text, texts
from launch import Action, LaunchDescription

ARGUMENTS = [
    ("simulate", "true", "false beside a real robot"),
    ("twin_parameters", "", "A ROS parameter file for twin_node"),
]


def start(given: Given) -> list[Action]:
    simulator, simulates = Simulator(given), is_on(given, "simulate")
    own = {"options": text(simulator.scenario)}
    if simulator.overrides():
        own["set"] = texts(simulator.overrides())
    files = [given["twin_parameters"]] if given["twin_parameters"] else []
    # A real driver has its effort from the motor's current. The file may say otherwise.
    usual = [] if simulates else [{"effort": "motor"}]
    twin = node(given, "headland", "twin_node", parameters=[*usual, *files, own])
    return [*simulator.actions(), twin] if simulates else [twin]


def generate_launch_description() -> LaunchDescription:
    return launch_file(start, ARGUMENTS, scenario="loam_to_sand")
