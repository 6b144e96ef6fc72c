"""`twin_node` listens to `native_node`, as its launch file starts them."""

import math

import numpy as np
import pytest
from headland_msgs.srv import InjectFault
from launch_plan import Plan
from ros_client import Process, twist
from support import nanos

TRUTH = "/sensors/inertial_navigation_system/odometry"
OUTPUTS = ["/twin/ground", "/twin/forecast", "/twin/path", "/twin/map"]


def named(message):
    return {estimate.name: estimate for estimate in message.estimates}


def test_the_twin_finds_the_sand_forecasts_on_it_warns_and_never_commands(client):
    keys = "robots.0.pose.x_m=-1.5 robots.0.commands=[] rates.transforms=0 commands.timeout=3"
    plan = Plan("twin.launch.py", set=keys)
    twin = client.start(plan.nodes["twin_node"].given(), "twin_node")
    client.listen(*OUTPUTS, "/diagnostics")
    assert "waiting for the joint states" in client.until(lambda: client.trouble("cnrbot: twin"))
    client.start(plan.nodes["native_node"].given())
    client.listen(TRUTH)
    command = twist(0.8)
    driving = (client.publisher(type(command), "/cmd_vel"), command)

    def drive_to(x_m):
        while client.latest(TRUTH).pose.pose.position.x < x_m:
            client.pass_time(0.2, driving)

    drive_to(3)
    since = nanos(client.latest(TRUTH).header.stamp)
    while nanos(client.latest("/twin/path").header.stamp) < since:
        client.pass_time(0.2, driving)
    ground, path = named(client.latest("/twin/ground")), client.latest("/twin/path")
    forecast = named(client.latest("/twin/forecast"))
    # The simulator's own ledger has 0.056 on the loam, and 0.227 on the sand.
    assert ground["rolling_resistance"].value == pytest.approx(0.227, abs=0.03)
    assert ground["kphi_kn"].observed
    assert ground["electronics_w"].sd < 25, "it stays at 28 unless the battery is heard"
    assert forecast["stuck_risk"].value < 0.2
    # It slips 14 % there.
    assert forecast["distance_m"].value == pytest.approx(3.45, abs=0.3)

    end = path.poses[-1]
    assert nanos(end.header.stamp) - nanos(path.header.stamp) == 5 * 10**9
    while nanos(client.latest(TRUTH).header.stamp) < nanos(end.header.stamp):
        client.pass_time(0.2, driving)
    truths = reversed(client.received[TRUTH])
    truth = next(it for it in truths if nanos(it.header.stamp) <= nanos(end.header.stamp))
    true, foreseen = truth.pose.pose.position, end.pose.position
    # A twin that keeps its loam is 0.4 m off.
    assert math.hypot(true.x - foreseen.x, true.y - foreseen.y) < 0.25

    cloud = client.latest("/twin/map")
    cells = np.frombuffer(cloud.data, [(field.name, "<f4") for field in cloud.fields])
    assert np.median(cells["rolling_resistance"][cells["x"] > 2]) == pytest.approx(0.227, abs=0.03)
    assert "disagree" not in twin.output()

    assert client.call(InjectFault, "inject_fault", kind="dead_motor").success
    client.until(lambda: "disagree" in twin.output(), lambda: client.pass_time(0.2, driving))
    client.until(lambda: "disagree" in (client.trouble("cnrbot: twin") or ""))

    names = [name for name, _ in client.node.get_node_names_and_namespaces() if "twin" in name]
    published = {
        topic
        for name in names
        for topic, _ in client.node.get_publisher_names_and_types_by_node(name, "/")
    }
    assert published - {"/rosout", "/parameter_events"} == {*OUTPUTS, "/diagnostics"}
    assert not client.node.get_client_names_and_types_by_node("twin_node", "/")


def test_beside_a_real_robot_the_launch_file_starts_no_simulator():
    plan = Plan("twin.launch.py", simulate="false", scenario="polibot", topics="drivers")
    assert list(plan.nodes) == ["twin_node"]
    given = plan.nodes["twin_node"].given()
    assert given == {"effort": "motor", "options": "polibot", "set": ["topics=drivers"]}


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"horizon": 3.0}, "the nearest is horizon_s"),
        ({"horizon_s": 0}, "parameter horizon_s: must be from 1 to 30"),
        ({"effort": "amperes"}, "parameter effort: must be `joint` or `motor`"),
        ({"soil": "rigid"}, "must start from a soft soil"),
        ({"options": "fleet"}, "needs a scenario with one robot"),
    ],
)
def test_a_bad_parameter_is_refused(client, parameters, cause):
    node = Process(client.folder, "twin_node", parameters)
    assert node.wait() == 2
    assert cause in node.output()
