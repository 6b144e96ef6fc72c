"""Nav2's servers, with parameters that follow from the robot."""

import math
from pathlib import Path
from typing import Any

from launch import Action
from launch.actions import RegisterEventHandler
from launch.event_handlers import OnProcessIO

from .simulator import CONFIG
from .stack import Drive, Robot, Stack

SENSORS = ["wheel_odometry", "imu", "lidar"]
# Nav2's `angular.z` is a yaw rate, whatever the robot's own plugin takes it for.
KEYS = ["commands.twist=auto", "robots.0.drive.commands.turn=yaw_rate"]
PACKAGES = {
    "map_server": "nav2_map_server",
    "controller_server": "nav2_controller",
    "planner_server": "nav2_planner",
    "behavior_server": "nav2_behaviors",
    "bt_navigator": "nav2_bt_navigator",
    "waypoint_follower": "nav2_waypoint_follower",
}
TREE = CONFIG / "nav2" / "navigate.xml"
# These shares of the robot's limits leave its controller room to correct.
SPEED_SHARE, TURN_SHARE = 0.8, 0.65
FASTEST_MPS, FASTEST_TURN_RADPS = 0.7, 0.6
HEADROOM_M = 0.2
# A long robot's ends stray further from the plan, so a footprint grows by this share of its reach.
PADDING_SHARE = 0.1
# Far marks are smeared by the filters' lag in a turn, but a robot that turns wide needs them.
SIGHT_M = (5.0, 9.0)
# How far beyond the robot's corners an obstacle still costs something.
INFLATION_M = 0.3
# That cost falls steeply, so that the middle of an alley costs little more than a way round the
# field. But by the robot's corners it has fallen no further than to e to the minus this.
STEEPEST_PER_M, FALL_AT_CORNERS = 6.0, 4.0

Parameters = dict[str, Any]


def nav2(stack: Stack, *, occupancy: Path | None = None, window_m: float = 0) -> list[Action]:
    """On an occupancy map, or else on what the lidar has seen in a square round the robot."""
    # Without a map, what lies behind is unknown. And the shortest turn into the next alley begins
    # and ends with a few centimetres in reverse, at which the controller may dither.
    reverses = bool(occupancy) and stack.robot["drive"]["reverses"]
    derived = servers(stack, reverses) | costmaps(stack)
    names = [name for name in PACKAGES if occupancy or name != "map_server"]
    if occupancy:
        derived["map_server"]["yaml_filename"] = str(occupancy)
    else:
        derived["global_costmap/global_costmap"] |= {
            "plugins": ["obstacle_layer", "inflation_layer"],
            "rolling_window": True,
            "width": math.ceil(window_m),
            "height": math.ceil(window_m),
        }
    derived["lifecycle_manager_navigation"] = {"node_names": names}
    parameters = stack.parameters(CONFIG / "nav2" / "common.yaml", derived)
    remappings = [
        ("cmd_vel", stack.absolute(stack.robot["commands"]["Twist"])),
        ("/fromLL", stack.absolute("fromLL")),
    ]
    manager = stack.node(
        "nav2_lifecycle_manager",
        "lifecycle_manager",
        name="lifecycle_manager_navigation",
        parameters=parameters,
    )
    return [
        ground_filter(stack),
        *(
            stack.node(PACKAGES[it], it, parameters=parameters, remappings=remappings)
            for it in names
        ),
        RegisterEventHandler(OnProcessIO(target_action=manager, on_stderr=check_bringup)),
        manager,
    ]


def check_bringup(event: Any) -> None:
    """The manager only logs that it has given up, and every process stays."""
    if b"Aborting bringup" in event.text:
        raise RuntimeError("Nav2 did not start; its servers have said why")


def ground_filter(stack: Stack) -> Action:
    robot = stack.robot
    (rear_m, right_m), (front_m, left_m) = robot["min_m"], robot["max_m"]
    size = {
        "front_m": front_m,
        "rear_m": -rear_m,
        "side_m": max(left_m, -right_m),
        "height_m": robot["height_m"] + HEADROOM_M,
        "min_range_m": robot["lidar_min_range_m"],
    }
    # One ring says nothing about the ground.
    lidar = ("~/points", "PointCloud2") if robot["lidar_rings"] > 1 else ("~/scan", "LaserScan")
    remappings = [
        ("odom", stack.topic("wheel_odometry", "Odometry")),
        ("imu/data", stack.topic("imu", "Imu")),
        (lidar[0], stack.topic("lidar", lidar[1])),
    ]
    return stack.node("headland", "ground_filter", parameters=[size], remappings=remappings)


def planned_radius_m(drive: Drive) -> float:
    return drive["turning_radius_m"] / TURN_SHARE


def lookahead_m(drive: Drive) -> float:
    """By the radius that the robot believes in: one that turns wider has to be steered harder."""
    return max(0.8, drive["commanded_radius_m"])


def corners_m(robot: Robot) -> list[list[float]]:
    (rear_m, right_m), (front_m, left_m) = robot["min_m"], robot["max_m"]
    return [[front_m, left_m], [front_m, right_m], [rear_m, right_m], [rear_m, left_m]]


def reach_m(robot: Robot) -> float:
    return max(math.hypot(*corner) for corner in corners_m(robot))


def steepness_per_m(robot: Robot) -> float:
    nearest_m = min(abs(it) for it in robot["min_m"] + robot["max_m"])
    return min(STEEPEST_PER_M, FALL_AT_CORNERS / (reach_m(robot) - nearest_m))


def servers(stack: Stack, reverses: bool) -> dict[str, Parameters]:
    drive, frames = stack.robot["drive"], stack.robot["frames"]
    odometry = stack.topic("wheel_odometry", "Odometry")
    speed_mps = min(SPEED_SHARE * drive["max_speed_mps"], FASTEST_MPS)
    turn_radps = min(TURN_SHARE * drive["max_yaw_rate_radps"], FASTEST_TURN_RADPS)
    follower = {
        "desired_linear_vel": speed_mps,
        "lookahead_dist": lookahead_m(drive),
        "regulated_linear_scaling_min_radius": speed_mps / turn_radps,
        "inflation_cost_scaling_factor": steepness_per_m(stack.robot),
        "use_rotate_to_heading": drive["skids"],
        "rotate_to_heading_angular_vel": turn_radps,
        "allow_reversing": reverses and not drive["skids"],
    }
    planner: Parameters = {"plugin": "nav2_smac_planner::SmacPlanner2D"}
    if not drive["skids"]:
        planner = {
            "plugin": "nav2_smac_planner::SmacPlannerHybrid",
            "motion_model_for_search": "REEDS_SHEPP" if reverses else "DUBIN",
            "minimum_turning_radius": planned_radius_m(drive),
            "analytic_expansion_max_length": 5 * planned_radius_m(drive),
        }
    on_map = {"global_frame": frames["map"], "robot_base_frame": frames["base"]}
    return {
        "map_server": {"frame_id": frames["map"]},
        "controller_server": {
            "odom_topic": odometry,
            "FollowPath": follower,
            # A robot that steers cannot mend its heading where it stands.
            "goal_checker": {"yaw_goal_tolerance": 0.3 if drive["skids"] else 0.6},
        },
        "planner_server": {"GridBased": planner},
        "behavior_server": on_map
        | {"local_frame": frames["map"], "max_rotational_vel": turn_radps},
        "bt_navigator": on_map | {"odom_topic": odometry, "default_nav_to_pose_bt_xml": str(TREE)},
        "waypoint_follower": {"global_frame_id": frames["map"]},
    }


def costmaps(stack: Stack) -> dict[str, Parameters]:
    robot, frames = stack.robot, stack.robot["frames"]
    scan = stack.absolute("obstacle_scan")
    sight_m = min(max(SIGHT_M[0], reach_m(robot) + planned_radius_m(robot["drive"])), SIGHT_M[1])
    shared = {
        # Also for the local one, in whose frame progress and arrival are judged. In `odom`, a robot
        # whose wheels spin makes progress, and arrives metres short of its goal.
        "global_frame": frames["map"],
        "robot_base_frame": frames["base"],
        "footprint": str([[round(it, 3) for it in corner] for corner in corners_m(robot)]),
        "footprint_padding": PADDING_SHARE * reach_m(robot),
        "obstacle_layer": {"scan": {"topic": scan, "obstacle_max_range": sight_m}},
        "inflation_layer": {
            "inflation_radius": (1 + PADDING_SHARE) * reach_m(robot) + INFLATION_M,
            "cost_scaling_factor": steepness_per_m(robot),
        },
    }
    side_m = math.ceil(2 * (reach_m(robot) + 2 * lookahead_m(robot["drive"]) + 1))
    return {
        "local_costmap/local_costmap": shared | {"width": side_m, "height": side_m},
        "global_costmap/global_costmap": shared,
    }
