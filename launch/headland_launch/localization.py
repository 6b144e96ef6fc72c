"""robot_localization: two filters and navsat_transform."""

from typing import Any

from launch import Action

from .simulator import CONFIG
from .stack import Stack

SENSORS = ["wheel_odometry", "imu", "gnss"]
# The filters publish these transforms in the simulator's place.
KEYS = ["transforms.map_to_odom=false", "transforms.odom_to_base=false"]


def localization(stack: Stack, has_altitude: bool) -> list[Action]:
    frames = stack.robot["frames"]
    shared = {
        "map_frame": frames["map"],
        "odom_frame": frames["odom"],
        "base_link_frame": frames["base"],
        "odom0": stack.topic("wheel_odometry", "Odometry"),
        "imu0": stack.topic("imu", "Imu"),
    }
    derived: dict[str, dict[str, Any]] = {
        "ekf_local": shared | {"world_frame": frames["odom"]},
        "ekf_global": shared | {"world_frame": frames["map"]},
        "navsat_transform": {
            "datum": [*map(float, stack.robot["datum_deg"]), 0.0],
            "zero_altitude": not has_altitude,
        },
    }
    parameters = stack.parameters(CONFIG / "robot_localization" / "common.yaml", derived)

    def start(executable: str, name: str, remappings: dict[str, str]) -> Action:
        options = {"name": name, "parameters": parameters, "remappings": list(remappings.items())}
        return stack.node("robot_localization", executable, **options)

    filters = {"ekf_local": "odometry/local", "ekf_global": "odometry/global"}
    stack.reset_services += [f"{name}/reset" for name in filters]
    inputs = {
        "odometry/filtered": filters["ekf_global"],
        "imu": shared["imu0"],
        "gps/fix": stack.topic("gnss", "NavSatFix"),
    }
    return [
        *(
            start("ekf_node", name, {"odometry/filtered": output, "reset": f"{name}/reset"})
            for name, output in filters.items()
        ),
        start("navsat_transform_node", "navsat_transform", inputs),
    ]
