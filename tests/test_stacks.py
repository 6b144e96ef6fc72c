"""The simulator's launch files, what it hands over to a stack, and its map."""

import math
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import numpy as np
import pytest
import yaml
from headland_msgs.srv import InjectFault
from launch_plan import SHARE, Plan
from support import NO_IMAGING, ROOT, headland, nanos, read_bag, write_scenario
from topics import OF_ROBOT

ROBOTS = list(OF_ROBOT)


@pytest.mark.parametrize("robot", ROBOTS)
def test_the_short_launch_files_start_their_robot(client, robot):
    plan = Plan(f"{robot}.launch.py", world="flat")
    assert list(plan.nodes) == ["native_node"]
    client.start(plan.nodes["native_node"].given())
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
