"""What the stacks are given. tests/test_real_stacks.py runs them on it."""

import json
import math
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
import yaml
from launch_plan import SHARE, Plan
from launched import track
from rcl_interfaces.srv import DescribeParameters, ListParameters
from sensor_msgs.msg import JointState
from simulation_interfaces.srv import ResetSimulation
from std_srvs.srv import Empty
from support import NO_IMAGING, ROOT, headland, nanos, read_bag, run, write_scenario

ROVER = str(ROOT / "examples/gazebo/rover.urdf.xacro")


def facts(robot, *keys):
    options = [f"--set={key}" for key in ("world=flat", *keys)]
    return json.loads(headland("check", robot, "--stack", *options).stdout)


def test_a_trial_turn_gives_what_a_robot_that_does_not_slip_must_give():
    still = "robots.0.fidelity=kinematic"
    skid = facts("polibot", still, "robots.0.drive.kinematic.effective_gauge_m=0.91")["drive"]
    assert skid["separation_multiplier"] == pytest.approx(0.91 / 0.7, rel=0.01)
    # Its axles are 0.76 m apart, and both steer by 0.6 rad.
    steered = facts("cnrbot", still)["drive"]
    assert steered["turning_radius_m"] == pytest.approx(0.38 / math.tan(0.6), rel=0.02)


def test_a_users_robot_and_parameters_reach_every_node_in_the_namespace(tmp_path):
    (tmp_path / "node.yaml").write_text(
        "/**/native_node: {ros__parameters: {frames: {map: field}, world.origin.latitude_deg: -33}}"
    )
    (tmp_path / "mine.yaml").write_text("ekf_local: {ros__parameters: {frequency: 50.0}}")
    files = {"parameters": f"{tmp_path}/node.yaml", "stack_parameters": f"{tmp_path}/mine.yaml"}
    waypoints = str(SHARE / "config/nav2/three_alleys.yaml")
    arguments = {"robot": ROVER, "world": "flat", "namespace": "farm", "waypoints": waypoints}
    nodes = Plan("gps_waypoints.launch.py", **arguments, **files).nodes
    assert {node.namespace for node in nodes.values()} == {"farm"}
    assert "robots.0.sensors.gnss.enabled=true" in nodes["native_node"].given()["set"]

    costmap = nodes["planner_server"].given("global_costmap/global_costmap")
    # The body is 0.8 m long, and the wheels' outer faces are 0.68 m apart.
    assert np.abs(yaml.safe_load(costmap["footprint"])).tolist() == [[0.4, 0.34]] * 4
    assert costmap["global_frame"] == nodes["ekf_global"].given()["map_frame"] == "field"
    assert costmap["width"] > 2 * 44
    assert nodes["navsat_transform"].given()["datum"][0] == -33
    assert nodes["ekf_local"].given()["frequency"] == 50
    assert nodes["ekf_local"].given()["imu0"] == "/farm/imu"
    assert ("~/scan", "/farm/scan") in nodes["ground_filter"].remappings

    assert "map_server" not in nodes
    assert "static_layer" not in costmap["plugins"]
    assert "truth" not in str([(it.given(), it.remappings) for it in nodes.values()])


def test_ros2_control_gets_the_scenarios_robot_with_every_interface():
    nodes = Plan("ros2_control.launch.py", scenario="cnrbot", world="flat").nodes
    urdf = ElementTree.fromstring(nodes["robot_state_publisher"].given()["robot_description"])
    joints = urdf.findall("ros2_control/joint")
    assert all(len(joint.findall("state_interface")) == 3 for joint in joints)
    lists = [
        nodes["ros2_control_node"].given(f"{it}_controller")["joints"]
        for it in ("steering", "wheel")
    ]
    assert [joint.get("name") for joint in joints] == lists[0] + lists[1]
    corners = ["front_left", "front_right", "rear_left", "rear_right"]
    assert lists[1] == [f"{corner}_wheel_joint" for corner in corners]


def test_joint_commands_may_fill_each_array_only_for_the_joints_that_use_it(client):
    client.start({"options": "cnrbot", "world": "flat", "topics": "drivers", "rates.simulation": 3})
    corners = ["front_left", "front_right", "rear_left", "rear_right"]
    names = [f"{corner}_{part}_joint" for part in ("steering", "wheel") for corner in corners]
    publisher = client.publisher(JointState, "/robot_joint_commands")
    client.listen("/robot_joint_states")
    command = JointState(name=names, position=[0.2] * 4, velocity=[3.0] * 4)
    client.pass_time(2.5, (publisher, command))
    state = client.latest("/robot_joint_states")
    steering, wheel = (state.name.index(name) for name in (names[1], names[6]))
    assert [state.position[steering], state.velocity[wheel]] == pytest.approx([0.2, 3], rel=0.1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[]", "list `waypoints`"),
        ("waypoints: [{latitude: 40}]", "waypoint 1 must have"),
        ("waypoints: [{latitude: 40, longitude: 18, yaw: 90}]", "yaw must be within ±7 radians"),
        ("waypoints: [{latitude: '40,1', longitude: 18}]", "latitude must be"),
    ],
)
def test_bad_waypoints_are_refused_before_anything_starts(tmp_path, text, cause):
    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(ValueError, match=f"bad.yaml.*{cause}"):
        Plan("gps_waypoints.launch.py", waypoints=str(tmp_path / "bad.yaml"))


def test_planar_transforms_put_the_base_level_under_the_truth(tmp_path):
    robots = [{"sensors": NO_IMAGING, "pose": {"x_m": 20}}]
    keys = {"world": {"terrain": {"slope_deg": 14}}, "transforms": {"planar": True}}
    scenario = write_scenario(tmp_path, robots=robots, duration_s=0.05, **keys)
    pose = run(scenario, "--bag", tmp_path / "bag")["robots"][0]["pose"]
    assert pose["z_m"] > 4
    _, last = read_bag(tmp_path / "bag", "/tf")["/tf"][-1]
    (odom,) = (it.transform for it in last.transforms if it.child_frame_id == "odom")
    level = [odom.translation.x, odom.translation.z, odom.rotation.x, odom.rotation.y]
    assert level == pytest.approx([pose["x_m"], 0, 0, 0], abs=1e-3)


@pytest.mark.parametrize("height_m", [0.6, 2.0])
def test_the_ground_filter_keeps_a_box_that_the_lidar_has_lost_and_no_slope(client, height_m):
    # The low box passes under the lowest ring, and the tall one comes too near for the driver.
    box = {"box_m": [0.6, 0.6, height_m], "pose": {"y_m": 5}}
    world = {"terrain": {"slope_deg": 14, "roughness_m": 0.03}, "objects": [box]}
    robot = {"fidelity": "kinematic", "pose": {"yaw_deg": 90}}
    robot["commands"] = [{"at_s": 0.5, "speed_mps": 0.6}, {"at_s": 7.2, "speed_mps": 0}]
    robot["sensors"] = {"lidar": {"columns": 360, "rate_hz": 5}, "camera": None}
    scenario = write_scenario(client.folder, world=world, robots=[robot], topics="drivers")
    client.start({}, "ground_filter", ["-r", "~/points:=velodyne_points"])
    client.start({"options": str(scenario), "start_paused": True, "rates.simulation": 3})
    client.listen("/obstacle_scan", "/ground_truth/odom")
    client.until(lambda: client.node.count_subscribers("/velodyne_points"))
    client.set("start_paused", False)
    client.until(lambda: nanos(client.latest("/obstacle_scan").header.stamp) > 8e9)

    scans, truth = (
        client.received["/obstacle_scan"][:],
        track(client.received["/ground_truth/odom"][::5]),
    )
    for scan in scans:
        ranges_m = np.array(scan.ranges)
        angles = (scan.angle_min + scan.angle_increment * np.arange(720))[np.isfinite(ranges_m)]
        ranges_m = ranges_m[np.isfinite(ranges_m)]
        y_m = np.interp(nanos(scan.header.stamp) / 1e9, truth[:, 0], truth[:, 2])
        assert all(abs(y_m + ranges_m * np.cos(angles) - 5) < 0.5)
        assert all(abs(ranges_m * np.sin(angles)) < 0.7)
    assert truth[-1, 2] > 3.9
    assert min(scans[-1].ranges) == pytest.approx(4.7 - truth[-1, 2], abs=0.15)


def test_filters_are_reset_when_the_clock_goes_back(client):
    service = client.node.create_service(Empty, "/filter/reset", print)
    client.start({"world": "flat", "reset_services": ["filter/reset"]})
    client.until(lambda: client.node.count_clients("/filter/reset"))
    client.pass_time(0.5)
    assert service.handle.service_take_request(Empty.Request)[0] is None
    client.call(ResetSimulation, "reset_simulation")
    client.until(lambda: service.handle.service_take_request(Empty.Request)[0])


@pytest.mark.parametrize(
    "node", ["native_node", "twin_node", "recorder", "row_follower", "route_follower"]
)
def test_every_parameter_is_described_and_takes_the_value_that_it_has(client, node):
    given = {"native_node": {"world": "flat", "set": []}, "recorder": {"autostart": False}}
    client.start(given.get(node, {}), node)
    names = client.call(ListParameters, "list_parameters", node).result.names
    described = client.call(DescribeParameters, "describe_parameters", node, names=names)
    assert [it.name for it in described.descriptors if len(it.description) < 10] == []
    assert client.set("use_sim_time", False, node).successful
    assert not client.set("use_sim_time", True, node).successful
