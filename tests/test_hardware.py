"""Hardware in the loop and fleets, as the launch files start them. This process is the device."""

import math
import time

import pyproj
import pytest
from geometry_msgs.msg import Twist
from headland_msgs.srv import SetSensorSource
from launch_plan import Plan
from nav_msgs.msg import Odometry
from ros_client import BOTH_NODES, twist
from sensor_msgs.msg import Imu, Joy, NavSatFix
from support import NO_IMAGING, headland, nanos, read_bag, run, write_scenario, yaw
from topics import ODOMETRY, TRUTH

IMU = "/sensors/imu/data"
# No simulated IMU reads this.
MARK = 123.0
WALL = {"box_m": [0.2, 20, 3], "pose": {"x_m": 10.1}}


def launch(client, file, robot=(), world="flat", **arguments):
    robots = [{"model": "polibot", "sensors": NO_IMAGING, **dict(robot)}]
    scenario = write_scenario(client.folder, world=world, robots=robots)
    node = Plan(file, scenario=str(scenario), **arguments).nodes["native_node"]
    return client.start(node.given(), arguments=node.ros_arguments())


def reading(stamp_s=77):
    message = Imu()
    message.header.stamp.sec, message.header.frame_id = stamp_s, "xsens"
    message.linear_acceleration.x = MARK
    return message


def is_real(message):
    return message.linear_acceleration.x == MARK


def test_a_real_sensor_appears_under_the_simulated_ones_name_until_it_goes_stale(client):
    launch(client, "real_sensor.launch.py", on_stale="simulate")
    topic = f"/sim{IMU}"
    client.listen(topic, "/diagnostics")
    device, received = client.publisher(Imu, "/imu/data"), client.received[topic]
    client.until(lambda: is_real(client.latest(topic)), lambda: device.publish(reading(17 * 10**8)))
    header = client.latest(topic).header
    assert (header.frame_id, nanos(header.stamp)) == ("imu_link", 17 * 10**17)
    received.raw.clear()
    client.until(lambda: len(received) > 30, lambda: device.publish(reading()))
    assert all(map(is_real, received[5:]))

    client.until(lambda: not is_real(client.latest(topic)))
    assert "simulated meanwhile" in client.until(lambda: client.trouble("polibot: imu"))


@BOTH_NODES
def test_a_source_is_switched_at_run_time(client):
    launch(client, "sim.launch.py")
    client.listen(IMU, "/diagnostics")

    def switch(**fields):
        return client.call(SetSensorSource, "set_sensor_source", **fields)

    assert "known: imu" in switch(sensor="sonar", topic="/device").message
    assert "hear itself" in switch(sensor="imu", topic=IMU).message
    assert "restamp" in switch(sensor="imu", topic="/device", options="{restmp: 1}").message
    assert switch(sensor="imu", topic="/device", options="{restamp: true, timeout_s: 0.3}").success
    device = client.publisher(Imu, "/device")
    client.until(lambda: is_real(client.latest(IMU)), lambda: device.publish(reading(10**6)))
    assert nanos(client.latest(IMU).header.stamp) / 1e9 == pytest.approx(client.now_s(), abs=60)

    assert "/device" in client.until(lambda: client.trouble("polibot: imu"))
    client.pass_time(0.3)
    assert is_real(client.latest(IMU))
    assert switch(sensor="imu").success
    client.until(lambda: not is_real(client.latest(IMU)))


def test_a_source_that_is_the_simulators_own_topic_is_refused(client):
    node = launch(client, "real_sensor.launch.py", topics="drivers", namespace="")
    assert node.wait() == 2
    assert "hear itself on /imu/data" in node.output()


def test_a_bag_stands_in_for_the_device(tmp_path):
    def scenario(**robot):
        robots = [{"model": "polibot", "sensors": NO_IMAGING, **robot}]
        return write_scenario(tmp_path, world="flat", duration_s=2, robots=robots)

    driven = run(
        scenario(commands=[{"speed_mps": 0.5, "yaw_rate_radps": 0.3}]), "--bag", tmp_path / "real"
    )
    sensors = NO_IMAGING | {"imu": {"source": {"topic": IMU, "bag": "real"}}}
    follow = {"odometry_topic": TRUTH, "bag": "real"}
    twin = scenario(sensors=sensors, fidelity="follow", follow=follow)
    followed = run(twin, "--bag", tmp_path / "twin", "--seed", 2)
    for key, tolerance in [("x_m", 0.005), ("y_m", 0.005), ("yaw_deg", 0.3)]:
        ends = [each["robots"][0]["pose"][key] for each in (driven, followed)]
        assert ends[1] == pytest.approx(ends[0], abs=tolerance)
    real, played = (
        [(nanos(m.header.stamp), m.angular_velocity.z) for _, m in read_bag(tmp_path / name)[IMU]]
        for name in ("real", "twin")
    )
    assert len(played) > 190
    assert played == real[: len(played)]

    missing = headland("run", twin, "--set", "robots.0.follow.odometry_topic=/odom", status=2)
    assert "no topic /odom" in missing.stderr


def test_following_odometry_shows_the_lidar_what_the_real_robot_would_see(client):
    sensors = {"camera": {"enabled": False}, "lidar": {"noise": False}}
    node = launch(client, "follow.launch.py", {"sensors": sensors}, {"objects": [WALL]})
    scan = "/sim/sensors/lidar/scan"
    client.listen(scan, "/sim/tf", "/diagnostics")
    client.until(lambda: client.trouble("polibot: commands"))
    device, odometry = client.publisher(Odometry, "/odom"), Odometry()
    odometry.header.frame_id = "odom"

    def ahead_m():
        latest = client.latest(scan)
        return latest.ranges[round(-latest.angle_min / latest.angle_increment)]

    # The real robot's first pose is the simulated one's start.
    for x_m, expected_m in [(50.0, 10), (53.0, 7)]:
        odometry.pose.pose.position.x = x_m
        client.until(
            lambda: not client.trouble("polibot: commands"), lambda: device.publish(odometry)
        )
        is_seen = lambda m=expected_m: abs(ahead_m() - m) < 0.01  # noqa: E731
        client.until(is_seen, lambda: device.publish(odometry))
    assert not client.publishers("/tf")

    odometry.pose.pose.position.x = 100_051.0
    client.until(lambda: "dropped a pose" in node.output(), lambda: device.publish(odometry))
    assert is_seen()


def test_following_gnss_places_the_robot_through_the_worlds_origin(client):
    origin = {"latitude_deg": 45.0, "longitude_deg": 9.0, "altitude_m": 100}
    launch(client, "follow.launch.py", world={"origin": origin}, gnss_topic="/fix")
    client.listen(f"/sim{TRUTH}")
    longitude, latitude, _ = pyproj.Geod(ellps="WGS84").fwd(9, 45, 30, 20)
    fix, imu = NavSatFix(latitude=latitude, longitude=longitude), Imu()
    fix.status.status = 0
    imu.orientation.z = imu.orientation.w = math.sqrt(0.5)
    sending = [
        (client.publisher(NavSatFix, "/fix"), fix),
        (client.publisher(Imu, "/imu/data"), imu),
    ]

    def pose():
        return client.latest(f"/sim{TRUTH}").pose.pose

    client.until(lambda: pose().position.x > 1, lambda: [to.publish(it) for to, it in sending])
    # The antenna is 0.28 m behind the base, which faces north.
    expected = [10, 20 * math.cos(math.radians(30)) + 0.28, math.pi / 2]
    found = [pose().position.x, pose().position.y, yaw(pose().orientation)]
    assert found == pytest.approx(expected, abs=0.005)


@BOTH_NODES
def test_the_wall_clock_stamps_with_system_time_and_reports_its_jitter(client):
    before = time.time_ns()
    launch(client, "wall_clock.launch.py")
    client.listen(f"/sim{ODOMETRY}", "/sim/tf", "/diagnostics")
    status = client.until(lambda: client.status("simulator: clock"))
    values = {pair.key: float(pair.value) for pair in status.values}
    assert 0 <= values["jitter_median_ms"] <= values["jitter_p99_ms"] <= values["jitter_max_ms"]
    assert values["overruns"] >= 0
    stamps = [nanos(m.header.stamp) for m in client.received[f"/sim{ODOMETRY}"]]
    stamps.append(nanos(client.latest("/sim/tf").transforms[0].header.stamp))
    assert before < min(stamps) < max(stamps) < time.time_ns()
    assert not client.publishers("/clock")
    assert "wall" in client.set("rates.simulation", 2, f"sim/{client.simulator}").reason


@pytest.mark.parametrize("is_asked", [False, True])
def test_commands_reach_a_real_robot_only_when_its_topic_is_named(client, is_asked):
    robot = {"forward_commands_to": "/cmd_vel"} if is_asked else {}
    launch(client, "follow.launch.py", robot, topics="drivers")
    client.listen("/sim/controls/command")
    commands, device = client.publisher(Twist, "/sim/cmd_vel"), client.publisher(Odometry, "/odom")

    def send():
        commands.publish(twist(0.3, 0.1))
        device.publish(Odometry())

    client.until(lambda: client.latest("/sim/controls/command").speed_mps == 0.3, send)
    published = client.node.get_publisher_names_and_types_by_node("native_node", "/sim")
    outside = {name for name, _ in published if not name.startswith("/sim/")}
    shared = {"/diagnostics", "/parameter_events", "/rosout"}
    assert outside - shared == ({"/cmd_vel"} if is_asked else set())
    if is_asked:
        client.listen("/cmd_vel")
        client.until(lambda: client.received["/cmd_vel"][-1:] == [twist(0.3, 0.1)], send)
        # Without the real robot's pose, it is told to stop.
        blind = lambda: commands.publish(twist(0.3, 0.1))  # noqa: E731
        client.until(lambda: client.latest("/cmd_vel") == Twist(), blind)


@BOTH_NODES
def test_each_robot_of_a_fleet_has_its_topics_frames_gains_and_joystick(client):
    node = Plan("fleet.launch.py").nodes["native_node"]
    client.start(node.given() | {"sprayer.controllers.speed.gains.integral": 7.0})
    robots = ["scout", "sprayer", "carrier"]
    client.listen("/tf", *(f"/{name}{ODOMETRY}" for name in robots))
    assert [client.get(f"{name}.controllers.speed.gains.integral") == 7 for name in robots] == [
        0,
        1,
        0,
    ]
    stick = Joy(axes=[0.0, 1.0], buttons=[0, 0, 0, 0, 1])
    sending = [
        (client.publisher(Twist, "/scout/cmd_vel"), twist(0.3)),
        (client.publisher(Joy, "/carrier/joystick/state"), stick),
    ]
    client.pass_time(1.5, *sending)
    speeds = [client.latest(f"/{name}{ODOMETRY}").twist.twist.linear.x for name in robots]
    assert speeds == pytest.approx([0.3, 0, 0.5], abs=0.04)
    edges = {(t.header.frame_id, t.child_frame_id) for t in client.latest("/tf").transforms}
    assert {(f"{name}/odom", f"{name}/base_link") for name in robots} <= edges
