"""`native_node` and `cosim_node`, from rclpy over real DDS."""

import math
import os
import signal
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from ackermann_msgs.msg import AckermannDrive, AckermannDriveStamped
from geometry_msgs.msg import Twist, TwistStamped
from rcl_interfaces.srv import ListParameters
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy
from ros_client import BOTH_NODES, LATCHED, twist
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Joy
from support import NO_IMAGING, nanos, read_bag, run, write_scenario, yaw
from topics import MONO, ODOMETRY, OF_ROBOT, TRUTH

pytestmark = BOTH_NODES


def start_on_flat_ground(client, robot="cnrbot", **parameters):
    scenario = write_scenario(
        client.folder, world="flat", robots=[{"model": robot, "sensors": NO_IMAGING}]
    )
    node = client.start({"options": str(scenario), **parameters})
    client.listen(ODOMETRY)
    return node


def speed_mps(client):
    recent = client.received[ODOMETRY][-10:]
    return sum(message.twist.twist.linear.x for message in recent) / len(recent)


def check_stamps(topic, messages, until_nanos):
    stamped = [m.transforms[0] if hasattr(m, "transforms") else m for m in messages]
    if not hasattr(stamped[0], "header"):
        return
    if topic.frame:
        assert {message.header.frame_id for message in stamped} == {topic.frame}
    stamps = [nanos(message.header.stamp) for message in stamped]
    assert stamps[0] >= 0
    assert stamps[-1] <= until_nanos
    if topic.rate_hz:
        # Each interval is the period, rounded to the 1 ms step.
        intervals = [(later - earlier) / 1e9 for earlier, later in pairwise(stamps)]
        assert intervals == pytest.approx([1 / topic.rate_hz] * len(intervals), abs=0.99e-3)


@pytest.mark.parametrize("style", ["native", "drivers"])
@pytest.mark.parametrize("robot", OF_ROBOT)
def test_every_topic_while_driving(client, robot, style):
    parameters = {"topics": style, "start_paused": True, "rates.simulation": 0.5}
    client.start({**parameters, "set": [f"robots.0.model={robot}"]})
    topics = {topic.name(style): topic for topic in OF_ROBOT[robot]}
    client.listen(*topics)
    commands = client.publisher(Twist, "/cmd_vel")
    assert client.set("start_paused", False).successful
    client.pass_time(3, (commands, twist(0.4, 0.1)))
    assert client.set("rates.simulation", 0).successful
    client.until(lambda: all(client.received[name] for name in topics))
    client.settle()

    end_s = client.now_s()
    for name, topic in topics.items():
        (publisher,) = client.publishers(name)
        assert publisher.topic_type == topic.type_name
        assert publisher.qos_profile.reliability == ReliabilityPolicy.RELIABLE
        is_latched = publisher.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
        assert is_latched == name.endswith(LATCHED)
        if topic.rate_hz:
            rate_hz = len(client.received[name]) / end_s
            assert rate_hz == pytest.approx(topic.rate_hz, rel=0.1), name
        check_stamps(topic, client.received[name][-300:], round(end_s * 1e9))

    transforms = client.latest("/tf").transforms + client.latest("/tf_static").transforms
    parents = {(t.child_frame_id, t.header.frame_id) for t in transforms}
    parent_of = dict(parents)
    assert len(parent_of) == len(parents), "a frame has two parents"
    assert [parent_of[frame] for frame in ("base_link", "odom", "map")] == ["odom", "map", "world"]
    assert {topic.frame for topic in topics.values()} - {None, "world"} <= parent_of.keys()
    assert set(parent_of.values()) - parent_of.keys() == {"world"}

    truth = client.received[TRUTH if style == "native" else "/ground_truth/odom"]
    first, last = truth[0].pose.pose, truth[-1].pose.pose
    moved_m = math.hypot(last.position.x - first.position.x, last.position.y - first.position.y)
    assert 0.8 < moved_m < 0.4 * end_s
    assert 0.05 < yaw(last.orientation) - yaw(first.orientation) < 0.11 * end_s


def test_cmd_vel_follows_its_publishers_type(client):
    start_on_flat_ground(client)
    for message, expected_mps in [(TwistStamped(twist=twist(0.3)), 0.3), (twist(-0.2), -0.2)]:
        publisher = client.publisher(type(message), "/cmd_vel")
        client.pass_time(1.5, (publisher, message))
        assert speed_mps(client) == pytest.approx(expected_mps, abs=0.02)
        client.node.destroy_publisher(publisher)


def test_ackermann_steers_and_silence_stops(client):
    start_on_flat_ground(client)
    client.listen("/sensors/steering/angle")
    publisher = client.publisher(AckermannDriveStamped, "/controls/drive")
    drive = AckermannDriveStamped(drive=AckermannDrive(speed=0.3, steering_angle=0.2))
    client.pass_time(2, (publisher, drive))
    assert speed_mps(client) == pytest.approx(0.3, abs=0.02)
    assert client.latest("/sensors/steering/angle").data == pytest.approx(0.2, abs=0.02)
    client.pass_time(2)
    assert speed_mps(client) == pytest.approx(0, abs=0.005)


def test_the_joystick_overrides_while_its_button_is_held(client):
    start_on_flat_ground(
        client, "polibot", joystick={"enable_button": 2, "axis_linear": 1, "scale_linear": 0.5}
    )
    commands = (client.publisher(Twist, "/cmd_vel"), twist(0.2))
    joystick = client.publisher(Joy, "/joystick/state")
    for buttons, expected_mps in [([0, 0, 1], -0.25), ([0, 0, 0], 0.2)]:
        client.pass_time(2, commands, (joystick, Joy(axes=[0.0, -0.5, 0.0, 0.0], buttons=buttons)))
        assert speed_mps(client) == pytest.approx(expected_mps, abs=0.02)


def test_a_wild_command_is_clamped_and_a_non_finite_one_dropped(client):
    node = start_on_flat_ground(client)
    publisher = client.publisher(Twist, "/cmd_vel")
    client.pass_time(0.5, (publisher, twist(math.nan)))
    assert speed_mps(client) == pytest.approx(0, abs=0.005)
    assert 1 <= node.output().count("finite") <= 2
    client.pass_time(2.5, (publisher, twist(1e9)))
    assert 0.8 < speed_mps(client) < 1.1


def test_gains_change_at_run_time(client):
    gains = "controllers.speed.gains"
    start_on_flat_ground(client, **{f"{gains}.proportional": 0, f"{gains}.integral": 0})
    client.listen("/parameter_events", "/controls/throttle")
    commands = (client.publisher(Twist, "/cmd_vel"), twist(0.3))
    client.pass_time(1.5, commands)
    without_feedback = abs(speed_mps(client) - 0.3)

    assert client.set(f"{gains}.proportional", 1).successful
    assert client.set(f"{gains}.integral", 4.0).successful
    assert repr(client.get(f"{gains}.proportional")) == "1.0"
    assert client.latest("/parameter_events").changed_parameters[0].name.startswith(gains)
    client.pass_time(3, commands)
    assert abs(speed_mps(client) - 0.3) < min(0.01, without_feedback)

    for name, value, reason in [
        (f"{gains}.integral", -1.0, "integral"),
        (f"{gains}.integral", math.nan, "finite"),
        (f"{gains}.integral", "high", "number"),
        (f"{gains}.integrl", 1.0, f"nearest is {gains}.integral"),
        ("rates.imu", 50.0, "start-up"),
    ]:
        result = client.set(name, value)
        assert not result.successful
        assert reason in result.reason
    assert client.get(f"{gains}.integral") == 4.0


def test_parameters_have_their_documented_defaults(client):
    client.start({"start_paused": True})
    rates = {"simulation": 1, "transforms": 1000, "odometry": 100, "imu": 100, "pointcloud": 10}
    rates |= {"image": 15, "gnss": 10, "controllers": 200, "clock": 200}
    defaults = {f"rates.{name}": rate for name, rate in rates.items()} | {
        "topics": "native",
        "controllers.steering.setpoint.ramp.enabled": True,
        "controllers.speed.setpoint.ramp.magnitude": 0.05,
        "controllers.speed.limit.integral.enabled": True,
        "obstacles.message": "none",
        "transforms.map_to_odom": True,
        "publish.joint_states": True,
        "frames.odom": "odom",
        "commands.timeout": 0.5,
        "commands.twist": "auto",
        "joystick.enabled": True,
    }
    assert {name: client.get(name) for name in defaults} == defaults
    listed = client.call(ListParameters, "list_parameters", prefixes=["frames"]).result.names
    assert listed == ["frames.map", "frames.odom", "frames.world"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["-p", "rates.imgae:=5"], "image"),
        (["-p", "start_pause:=true"], "start_paused"),
        (["-p", "rates.imu:=-1"], "rates.imu"),
        (["-p", "rates.simulation:=.nan"], "finite"),
        (["-p", "controllers.speed.gains.integral:=-1"], "integral"),
        (["-p", "world:=missing.yaml"], "missing.yaml"),
        (["--params-file", "missing.yaml"], "missing.yaml"),
    ],
)
def test_a_bad_parameter_ends_the_node_with_2(client, arguments, expected):
    node = client.start({}, arguments=arguments)
    assert node.wait() == 2
    assert expected in node.output()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_exits_0_and_completes_the_bag(client, ending):
    node = start_on_flat_ground(client, record=str(client.folder / "bag"), rates={"simulation": -1})
    client.pass_time(0.5)
    node.process.send_signal(ending)
    assert node.wait() == 0
    assert len(read_bag(client.folder / "bag", TRUTH)[TRUTH]) >= 50


def test_the_node_records_the_same_bytes_as_headland_run(client, tmp_path):
    robots = [{"model": "polibot", "commands": [{"at_s": 0, "speed_mps": 0.3}]}]
    scenario = write_scenario(tmp_path, world="vineyard", duration_s=0.5, robots=robots)
    run(scenario, "--bag", tmp_path / "a")
    node = client.start({"options": str(scenario), "record": str(tmp_path / "b")})
    assert node.wait() == 0
    same = (tmp_path / "a/bag_0.mcap").read_bytes() == (tmp_path / "b/bag_0.mcap").read_bytes()
    assert same


def test_a_second_clock_is_warned_of(client):
    node = start_on_flat_ground(client)
    assert "/clock" not in node.output()
    client.node.create_publisher(Clock, "/clock", 1)
    client.until(lambda: "another node publishes /clock" in node.output())


def test_names_follow_the_namespace_and_remapping(client):
    arguments = [
        "-r",
        "__ns:=/field",
        "-r",
        "cmd_vel:=teleop",
        "-r",
        "sensors/wheels/odometry:=/wheels",
    ]
    client.start({"set": ["world=flat"]}, arguments=arguments)
    client.listen("/wheels", "/field/sensors/imu/data")
    client.pass_time(
        1.5, (client.publisher(TwistStamped, "/field/teleop"), TwistStamped(twist=twist(0.3)))
    )
    assert client.latest("/wheels").twist.twist.linear.x == pytest.approx(0.3, abs=0.05)


def test_only_what_has_a_subscriber_is_rendered(client):
    client.start({"rates.simulation": -1})
    node = client.engine

    def cpu_ticks_per_simulated_second():
        def ticks():
            return sum(map(int, Path(f"/proc/{node.process.pid}/stat").read_text().split()[13:15]))

        start = ticks(), client.now_s()
        client.pass_time(3)
        return (ticks() - start[0]) / (client.now_s() - start[1])

    client.now_s()
    unwatched = cpu_ticks_per_simulated_second()
    client.listen(
        f"/{MONO}/raw", "/sensors/lidar/points", reliability=ReliabilityPolicy.BEST_EFFORT
    )
    client.latest("/sensors/lidar/points")
    assert cpu_ticks_per_simulated_second() > 2 * unwatched


STALLED_SUBSCRIBER = f"""
import os, rclpy, signal
from sensor_msgs.msg import Image
from tf2_msgs.msg import TFMessage
rclpy.init()
node = rclpy.create_node("stalled")
node.create_subscription(TFMessage, "/tf", lambda _: None, 10)
node.create_subscription(Image, "/{MONO}/raw", lambda _: os.kill(os.getpid(), signal.SIGSTOP), 10)
rclpy.spin(node)
"""


def test_a_stalled_subscriber_neither_stops_the_node_nor_grows_it(client):
    node = client.start({"rates.simulation": -1, "set": ["world=flat"]})

    def resident_mb():
        pages = int(Path(f"/proc/{node.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGESIZE") / 1e6

    with subprocess.Popen([sys.executable, "-c", STALLED_SUBSCRIBER]) as stalled:
        try:
            client.until(lambda: Path(f"/proc/{stalled.pid}/stat").read_text().split()[2] == "T")
            client.pass_time(2)
            before_mb = resident_mb()
            # Keeping these seconds of images would take 110 MB.
            client.pass_time(8)
            assert resident_mb() - before_mb < 20
            assert node.interrupt() == 0
        finally:
            stalled.kill()
