"""The launch files, and that the node gives each stack what its parameters ask for."""

import math
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import numpy as np
import pyproj
import pytest
import yaml
from geometry_msgs.msg import Twist, Vector3
from headland_msgs.srv import InjectFault
from launch_plan import SHARE, Plan
from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import JointState
from support import NO_IMAGING, ROOT, headland, nanos, read_bag, write_scenario, yaw
from topics import OF_ROBOT

ROBOTS = list(OF_ROBOT)
# Nav2, robot_localization and ros2_control all subscribe to sensors in this way.
SENSOR_DATA = {"reliability": ReliabilityPolicy.BEST_EFFORT}


def start(client, plan, **parameters):
    return client.start(plan.nodes["native_node"].given() | parameters)


def parents(client):
    """Each frame's parent, from all transforms up to now."""
    client.listen("/tf", "/tf_static")
    client.latest("/tf_static")
    client.pass_time(0.2)
    messages = client.received["/tf"][-9:] + client.received["/tf_static"][:]
    return {t.child_frame_id: t.header.frame_id for m in messages for t in m.transforms}


def ancestors(frame, parent_of):
    return [frame, *(ancestors(parent_of[frame], parent_of) if frame in parent_of else [])]


@pytest.mark.parametrize("robot", ROBOTS)
def test_the_short_launch_files_start_their_robot(client, robot):
    plan = Plan(f"{robot}.launch.py", world="flat")
    assert list(plan.nodes) == ["native_node"]
    start(client, plan)
    client.listen("/robot_description")
    assert ElementTree.fromstring(client.latest("/robot_description").data).get("name") == robot


def test_start_paused_reaches_the_node_only_when_it_is_given():
    assert "start_paused" not in Plan("sim.launch.py").nodes["native_node"].given()
    plan = Plan("cosim.launch.py", start_paused="true")
    assert plan.nodes["cosim_node"].given()["start_paused"] is True


@pytest.mark.parametrize(("style", "joy"), [("native", "joystick/state"), ("drivers", "joy")])
def test_rviz_the_joystick_and_the_recorder_get_the_right_names(style, joy):
    plan = Plan("sim.launch.py", topics=style, rviz="true", joy="True", record="my bag")
    assert plan.nodes["joy_node"].remappings == [("joy", joy)]
    assert plan.nodes["recorder"].given() == {"use_sim_time": True, "output": "my bag"}
    other = Plan("sim.launch.py", record="my bag", rosbag2="true")
    assert other.commands == [["ros2", "bag", "record", "-a", "--use-sim-time", "-o", "my bag"]]
    rviz = plan.nodes["rviz2"]
    displays = yaml.safe_load(Path(rviz.arguments[1]).read_text())["Visualization Manager"][
        "Displays"
    ]
    shown = {display["Topic"]["Value"] for display in displays if "Topic" in display}
    shown = {dict(rviz.remappings).get(topic, topic) for topic in shown}
    assert shown - {topic.name(style) for topic in OF_ROBOT["polibot"]} == {"/map", "/plan"}


@pytest.mark.parametrize("robot", ROBOTS)
def test_nav2_gets_its_scan_odometry_and_frames(client, robot):
    plan = Plan("nav2.launch.py", robot=robot)
    start(client, plan)
    controller = plan.nodes["controller_server"]
    odometry = "/" + controller.given()["odom_topic"]
    client.listen(odometry)
    parent_of = parents(client)
    assert "base_footprint" in parent_of
    for node, name in [
        (controller, "local_costmap"),
        (plan.nodes["planner_server"], "global_costmap"),
    ]:
        costmap = node.given(name, name)
        topic = costmap["obstacle_layer.scan.topic"]
        if topic not in client.subscriptions:
            client.listen(topic, **SENSOR_DATA)
        scan = client.latest(topic)
        assert type(scan).__name__ == costmap["obstacle_layer.scan.data_type"]
        assert min(scan.ranges) < costmap["obstacle_layer.scan.obstacle_max_range"]
        frames = {costmap["robot_base_frame"], costmap["global_frame"]}
        assert frames <= set(ancestors(scan.header.frame_id, parent_of))
        corners = yaml.safe_load(costmap["footprint"])
        assert max(math.hypot(*c) for c in corners) < costmap["inflation_layer.inflation_radius"]
    assert Path(plan.nodes["map_server"].given()["yaml_filename"]).with_suffix(".pgm").exists()

    speed_mps = controller.given()["FollowPath.desired_linear_vel"]
    client.pass_time(2, (client.publisher(Twist, "/cmd_vel"), Twist(linear=Vector3(x=speed_mps))))
    assert client.latest(odometry).twist.twist.linear.x == pytest.approx(speed_mps, rel=0.1)


@pytest.mark.parametrize("robot", ROBOTS)
def test_robot_localization_gets_its_inputs_and_the_worlds_datum(client, robot):
    moved = (
        "world.origin.latitude_deg=-33.9 robots.0.pose={x_m:\\ -9,\\ y_m:\\ 7,\\ yaw_deg:\\ 120}"
    )
    plan = Plan("localization.launch.py", robot=robot, set=moved)
    start(client, plan)
    local, global_ = (plan.nodes[name].given() for name in ("ekf_local", "ekf_global"))
    topics = ["/" + global_["odom0"], "/" + global_["imu0"], "/gps/fix"]
    assert topics[:2] == ["/" + local["odom0"], "/" + local["imu0"]]
    client.listen(*topics, **SENSOR_DATA)
    odometry, imu, fix = map(client.latest, topics)

    parent_of = parents(client)
    assert not {local["base_link_frame"], local["odom_frame"]} & parent_of.keys()
    for frame in (odometry.child_frame_id, imu.header.frame_id, fix.header.frame_id):
        assert ancestors(frame, parent_of)[-1] == local["base_link_frame"]

    # The filters take a zero variance for near-total trust.
    for ekf in (local, global_):
        assert len(ekf["odom0_config"]) == len(ekf["imu0_config"]) == 15
        assert all(odometry.twist.covariance[::7][ekf["odom0_config"][6:12]] > 0)
    assert min(imu.orientation_covariance[8], imu.angular_velocity_covariance[8]) > 0
    assert min(fix.position_covariance[::4]) > 0

    assert math.degrees(yaw(imu.orientation)) == pytest.approx(120, abs=5)
    latitude, longitude, _ = plan.nodes["navsat_transform"].given()["datum"]
    east_north = pyproj.Proj(proj="aeqd", lat_0=latitude, lon_0=longitude, ellps="WGS84")
    assert math.dist(east_north(fix.longitude, fix.latitude), (-9, 7)) < 0.5


@pytest.mark.parametrize("robot", ROBOTS)
def test_ros2_control_drives_the_joints(client, robot):
    plan = Plan("ros2_control.launch.py", robot=robot, world="flat")
    start(client, plan)
    urdf = ElementTree.fromstring(plan.nodes["robot_state_publisher"].given()["robot_description"])
    hardware = {
        param.get("name"): param.text for param in urdf.iterfind("ros2_control/hardware/param")
    }
    interfaces = {
        joint.get("name"): joint.find("command_interface").get("name")
        for joint in urdf.iterfind("ros2_control/joint")
    }
    spawner = plan.nodes["spawner"].arguments
    controllers = [plan.nodes["ros2_control_node"].given(name) for name in spawner[:-2]]
    lists = [value for given in controllers for value in given.values() if isinstance(value, list)]
    assert sorted(name for names in lists for name in names) == sorted(interfaces)

    # The hardware plugin names every joint, but fills each array only for those that use it.
    wanted = {"position": 0.2, "velocity": 3.0}
    arrays = {kind: [wanted[kind]] * list(interfaces.values()).count(kind) for kind in wanted}
    publisher = client.publisher(JointState, hardware["joint_commands_topic"])
    client.listen(hardware["joint_states_topic"], **SENSOR_DATA)
    client.pass_time(2.5, (publisher, JointState(name=list(interfaces), **arrays)))
    states = client.received[hardware["joint_states_topic"]][-20:]
    for name, kind in interfaces.items():
        measured = np.mean([getattr(state, kind)[state.name.index(name)] for state in states])
        assert measured == pytest.approx(wanted[kind], rel=0.05), name
    assert not client.publishers("/robot_description")


def test_the_switches_hand_topics_and_transforms_over(client):
    off = {
        "transforms": {"map_to_odom": False, "links": False},
        "publish": {"joint_states": False, "odom": False},
    }
    client.start({"topics": "drivers", "frames": {"odom": "wheels"}, **off})
    client.listen("/tf", "/imu/data", "/robot_joint_states")
    client.pass_time(0.3)
    sent = {
        (t.header.frame_id, t.child_frame_id) for m in client.received["/tf"] for t in m.transforms
    }
    assert sent == {("wheels", "base_link")}
    assert not client.publishers("/odom")
    assert not client.publishers("/joint_states")
    assert client.get("joystick.enabled") is False


def test_an_injected_fault_shows_on_the_topic_in_diagnostics_and_in_the_bag(client):
    robots = [{"model": "polibot", "sensors": NO_IMAGING}]
    scenario = write_scenario(client.folder, world="flat", robots=robots)
    node = client.start({"options": str(scenario), "record": str(client.folder / "bag")})
    client.listen("/sensors/gnss/fix", "/diagnostics")
    client.latest("/sensors/gnss/fix")
    for fields, reason in [
        ({"sensor": "gps", "kind": "dropout"}, "gnss"),
        ({"sensor": "gnss", "kind": "dropuot"}, "dropout"),
        ({"sensor": "gnss", "kind": "delay"}, "delay_s"),
        ({"sensor": "gnss", "kind": "delay", "options": "delay_s: -1"}, "over 0"),
        ({"sensor": "gnss", "kind": "dropout", "for_s": math.nan}, "for_s"),
    ]:
        response = client.call(InjectFault, "inject_fault", **fields)
        assert not response.success
        assert reason in response.message
    assert client.call(
        InjectFault, "inject_fault", sensor="gnss", kind="dropout", for_s=1.5
    ).success
    client.pass_time(2.5)
    assert node.interrupt() == 0

    bag = read_bag(client.folder / "bag", "/sensors/gnss/fix", "/diagnostics")
    for messages in (
        client.received,
        {topic: [m for _, m in pairs] for topic, pairs in bag.items()},
    ):
        stamps_s = [nanos(fix.header.stamp) / 1e9 for fix in messages["/sensors/gnss/fix"]]
        assert max(np.diff(stamps_s)) == pytest.approx(1.6, abs=0.11)
        assert any(
            "dropout" in str(status) for m in messages["/diagnostics"] for status in m.status
        )


def read_map(path):
    """The centres of the occupied cells, read as Nav2's map server does."""
    description = yaml.safe_load(path.read_text())
    _, size, _, pixels = (path.parent / description["image"]).read_bytes().split(b"\n", 3)
    image = np.frombuffer(pixels, np.uint8).reshape([int(n) for n in size.split()][::-1])
    rows, columns = np.nonzero(1 - image[::-1] / 255 >= description["occupied_thresh"])
    return (np.column_stack([columns, rows]) + 0.5) * description["resolution"] + description[
        "origin"
    ][:2]


def test_the_map_holds_what_stops_a_robot(tmp_path):
    objects = [
        {"box_m": [1.9, 0.9, 1], "pose": {"x_m": 4, "y_m": 2.5, "z_m": 0.5}},
        {"box_m": [1, 1, 0.2], "pose": {"x_m": -4, "z_m": 2.5}},
        {"box_m": [1, 1, 1], "pose": {"y_m": -4, "z_m": 0.5}, "collide": False},
    ]
    scenario = write_scenario(tmp_path, world={"terrain": {"size_m": [20, 12]}, "objects": objects})
    headland("map", scenario, "-o", tmp_path / "map.yaml")
    cells = read_map(tmp_path / "map.yaml")
    assert len(cells) == 20 * 10
    assert [*cells.min(axis=0), *cells.max(axis=0)] == pytest.approx([3.05, 2.05, 4.95, 2.95])
    assert (
        "already exists" in headland("map", scenario, "-o", tmp_path / "map.yaml", status=2).stderr
    )


def test_the_shipped_map_is_the_default_vineyards(tmp_path):
    arguments = ["map", "vineyard", "--resolution", "0.2", "-o"]
    headland(*arguments, tmp_path / "vineyard.yaml")
    fresh, shipped = (
        read_map(folder / "vineyard.yaml") for folder in (tmp_path, SHARE / "config/nav2")
    )
    assert len(fresh) > 8 * 40
    remake = f"remove it, and run: headland {' '.join(arguments)} {ROOT}/config/nav2/vineyard.yaml"
    assert np.array_equal(fresh, shipped), remake
