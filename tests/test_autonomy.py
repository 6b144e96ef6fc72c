"""`row_follower` and `obstacle_avoider` drive `native_node`, as their launch files start them."""

import math

import pytest
from launch_plan import Plan
from ros_client import Process

TRUTH = {"native": "/sensors/inertial_navigation_system/odometry", "drivers": "/ground_truth/odom"}
# Light enough for two nodes and a client to keep up with twice real time on a busy machine.
LIGHT = "robots.0.fidelity=kinematic step_s=0.01 rates.transforms=0"
SMALL_CAMERA = (
    "robots.0.sensors.camera.depth.width=160 robots.0.sensors.camera.depth.height=120 "
    "robots.0.sensors.lidar.enabled=false"
)
BEARING_RAD = math.radians(12.5)


def start(client, plan, executable, style, **parameters):
    pilot = client.start(plan.nodes[executable].given() | parameters, executable)
    client.start(plan.nodes["native_node"].given() | {"rates.simulation": 2})
    client.listen(TRUTH[style])
    return pilot


def position(client, style):
    return client.latest(TRUTH[style]).pose.pose.position


def in_rows(point):
    """How far along the first row a point is, and how far to its right."""
    sine, cosine = math.sin(BEARING_RAD), math.cos(BEARING_RAD)
    return point.x * sine + point.y * cosine, point.x * cosine - point.y * sine


@pytest.mark.parametrize(("robot", "style"), [("polibot", "native"), ("cnrbot", "drivers")])
def test_the_row_follower_finds_its_line_and_stops_when_the_camera_does(client, robot, style):
    fault = "'faults=[{at_s: 20, sensor: camera, kind: dropout}]'"
    keys = f"{LIGHT} {SMALL_CAMERA} {fault}"
    plan = Plan("row_following.launch.py", robot=robot, topics=style, set=keys)
    pilot = start(client, plan, "row_follower", style)
    client.until(lambda: client.now_s() > 22)
    along_m, right_m = in_rows(position(client, style))
    assert along_m > 7
    assert right_m == pytest.approx(1.25, abs=0.1)
    client.pass_time(1)
    assert in_rows(position(client, style))[0] == pytest.approx(along_m, abs=0.005)
    assert "waiting for depth images" in pilot.output().splitlines()[-1]
    heard = client.node.get_subscriber_names_and_types_by_node("row_follower", "/")
    assert not {TRUTH[style], "/tf"} & {topic for topic, _ in heard}


@pytest.mark.parametrize(
    ("robot", "style", "message"),
    [("polibot", "drivers", "none"), ("cnrbot", "native", "obstacles")],
)
def test_the_obstacle_avoider_goes_round_a_box_to_its_goal(client, robot, style, message):
    world = "'world.objects=[{box_m: [1, 1, 2], pose: {x_m: 3, z_m: 1}}]'"
    keys = f"{LIGHT} robots.0.sensors.lidar.columns=360 world.obstacle_field.count=0 {world}"
    plan = Plan(
        "obstacle_avoidance.launch.py", robot=robot, topics=style, obstacles=message, set=keys
    )
    # The scenario fails on a collision, and with the node's exit so does the wait.
    pilot = start(client, plan, "obstacle_avoider", style, goal_m=[6, 0])
    client.until(lambda: "arrived" in pilot.output())
    client.pass_time(1)
    end = position(client, style)
    assert math.hypot(end.x - 6, end.y) < 0.4


@pytest.mark.parametrize(
    ("executable", "parameters", "cause"),
    [
        ("row_follower", {"distance": 1.0}, "the nearest is distance_m"),
        ("row_follower", {"speed_mps": -1}, "parameter speed_mps: must be over 0"),
        ("obstacle_avoider", {"source": "obstacles"}, "needs obstacles.message"),
    ],
)
def test_a_bad_parameter_is_refused(client, executable, parameters, cause):
    node = Process(client.folder, executable, parameters)
    assert node.wait() == 2
    assert cause in node.output()
