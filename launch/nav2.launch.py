"""Starts the simulator and Nav2, on a map of the world. Takes the arguments of sim.launch.py."""

from pathlib import Path
from tempfile import TemporaryDirectory

from ament_index_python.packages import get_package_prefix, get_package_share_directory
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch_ros.actions import Node

SHARE = Path(get_package_share_directory("headland"))
CONFIG = SHARE / "config" / "nav2"
SERVERS = [
    ("nav2_map_server", "map_server"),
    ("nav2_controller", "controller_server"),
    ("nav2_planner", "planner_server"),
    ("nav2_behaviors", "behavior_server"),
    ("nav2_bt_navigator", "bt_navigator"),
]


def start(context: LaunchContext, scratch: TemporaryDirectory[str]) -> list[Action]:
    given = context.launch_configurations
    own = Path(given["stack_parameters"] or CONFIG / f"{given['robot']}.yaml")
    if not own.is_file():
        raise ValueError(f"there is no {own}; give your robot's Nav2 file as stack_parameters")
    occupancy = str(Path(scratch.name, "map.yaml"))
    simulator = IncludeLaunchDescription(
        str(SHARE / "launch" / "sim.launch.py"),
        launch_arguments=[
            ("topics", "drivers"),
            ("parameters", str(CONFIG / "simulator.yaml")),
            ("save_map", occupancy),
        ],
    )
    parameters = [
        str(CONFIG / "common.yaml"),
        str(own),
        {"use_sim_time": True, "yaml_filename": occupancy},
    ]
    servers = [
        Node(package=package, executable=name, parameters=parameters, output="screen")
        for package, name in SERVERS
    ]
    names = [name for _, name in SERVERS]
    manager = Node(
        package="nav2_lifecycle_manager",
        executable="lifecycle_manager",
        name="lifecycle_manager_navigation",
        parameters=[{"use_sim_time": True, "autostart": True, "node_names": names}],
        output="screen",
    )
    return [simulator, *servers, manager]


def generate_launch_description() -> LaunchDescription:
    # A missing package found later would leave the simulator running.
    for package in [*dict(SERVERS), "nav2_lifecycle_manager"]:
        get_package_prefix(package)
    return LaunchDescription(
        [
            DeclareLaunchArgument("robot", default_value="polibot"),
            DeclareLaunchArgument(
                "stack_parameters",
                default_value="",
                description="Laid over config/nav2/common.yaml; by default the robot's file there",
            ),
            OpaqueFunction(function=start, args=[TemporaryDirectory(prefix="headland-")]),
        ]
    )
