"""The `recorder` node, what is left of a bag after a disaster, and `headland repair`."""

import json
import re
import resource
import signal
import subprocess
import time

import pytest
import yaml
from mcap.reader import make_reader
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from ros_client import Process
from rosbags.highlevel import AnyReader, AnyReaderError
from std_msgs.msg import Float64, String
from std_srvs.srv import Trigger
from support import NO_IMAGING, headland, nanos, read_bag, write_scenario
from topics import TRUTH
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint


def start(client, **parameters):
    bag = client.folder / "bag"
    return client.start({"output": str(bag), **parameters}, "recorder"), bag


def call(client, name):
    return client.call(Trigger, name, "recorder")


def publisher(client, kind, topic, qos=1000):
    """Returns once the recorder listens, which it shows by counting a first message."""
    made = client.node.create_publisher(kind, topic, qos)
    before = count(client)
    client.until(lambda: count(client) > before, lambda: made.publish(kind()))
    return made


def count(client):
    found = re.search(r": (\d+) messages", call(client, "status").message)
    return int(found[1])


def numbers(bag):
    return [message.data for _, message in read_bag(bag, "/number")["/number"] if message.data]


def metadata(bag):
    return yaml.safe_load((bag / "metadata.yaml").read_text())["rosbag2_bagfile_information"]


def exported(bag):
    """The numbers that `headland` itself reads, and its warnings."""
    result = headland("export", bag, "--topic", "/number", "-o", bag.parent / "numbers.csv")
    rows = (bag.parent / "numbers.csv").read_text().splitlines()[1:]
    return [number for row in rows if (number := float(row.split(",")[1]))], result.stderr


def test_any_installed_type_is_recorded_with_its_definition_hash_and_qos(client):
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    client.node.create_publisher(String, "/early", latched).publish(String(data="kept"))
    unwanted = [client.node.create_publisher(Float64, name, 1) for name in ("/arm/no", "/other")]
    chosen = {"topics": ["early", "/arm/*", "/typo"], "exclude": ["*/no"]}
    node, bag = start(client, **chosen, compression="zstd", split_mb=0.001)
    client.until(lambda: count(client))
    hasty = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
    # The recorder is not compiled with this type.
    plans = publisher(client, JointTrajectory, "/arm/plan", hasty)
    plan = JointTrajectory(joint_names=["é"], points=[JointTrajectoryPoint(positions=[1.5])])
    client.until(lambda: (bag / "bag_2.mcap").exists(), lambda: plans.publish(plan))
    assert [it.get_subscription_count() for it in unwanted] == [0, 0]
    assert node.interrupt() == 0
    assert "nobody has published /typo" in node.output()

    messages = read_bag(bag)
    assert [message.data for _, message in messages["/early"]] == ["kept"]
    when, last = messages["/arm/plan"][-1]
    assert (last.joint_names, list(last.points[0].positions)) == (["é"], [1.5])
    assert abs(when / 1e9 - time.time()) < 600
    offered = {}
    with AnyReader([bag]) as reader:
        for it in metadata(bag)["topics_with_message_count"]:
            topic = it["topic_metadata"]
            assert it["message_count"] == len(messages[topic["name"]])
            assert topic["type_description_hash"] == reader.typestore.hash_rihs01(topic["type"])
            (qos,) = yaml.safe_load(topic["offered_qos_profiles"])
            offered[topic["name"]] = (qos["reliability"], qos["durability"])
    assert offered == {"/early": (1, 1), "/arm/plan": (2, 2)}
    with (bag / "bag_0.mcap").open("rb") as file:
        assert {it.compression for it in make_reader(file).get_summary().chunk_indexes} == {"zstd"}


def test_the_services_start_and_stop_bags_and_overwrite_none(client):
    _, bag = start(client, autostart=False, topics=["/number"])
    assert (call(client, "stop").success, bag.exists()) == (False, False)
    for folder, value in [(bag, 1), (bag.with_name("bag_2"), 2)]:
        assert call(client, "start").message == str(folder)
        assert "already recording" in call(client, "start").message
        sender = publisher(client, Float64, "/number")
        sender.publish(Float64(data=float(value)))
        sender.wait_for_all_acked()
        assert call(client, "stop").message.endswith("dropped: none")
        assert numbers(folder) == [value]
        client.node.destroy_publisher(sender)
    assert client.set("output", str(client.folder), "recorder").successful
    assert "already exists" in call(client, "start").message


def test_a_publisher_that_offers_less_is_heard_too(client):
    node, bag = start(client, topics=["/number"])
    reliable = publisher(client, Float64, "/number")
    hasty = publisher(
        client, Float64, "/number", QoSProfile(depth=9, reliability=ReliabilityPolicy.BEST_EFFORT)
    )
    before = count(client)
    reliable.publish(Float64(data=1.0))
    hasty.publish(Float64(data=2.0))
    client.until(lambda: count(client) >= before + 2)
    time.sleep(0.2)
    assert node.interrupt() == 0
    assert sorted(numbers(bag)) == [1, 2]


def test_a_simulation_is_recorded_in_its_own_time_with_its_scenario(client):
    robots = [{"model": "cnrbot", "sensors": NO_IMAGING}]
    scenario = write_scenario(client.folder, world="flat", robots=robots)
    node, bag = start(client, use_sim_time=True)
    client.start({"options": str(scenario), "seed": 7})
    client.until(lambda: bag.exists() and count(client) > 2000 and "seed" in custom_data(bag))
    assert node.interrupt() == 0

    stored = custom_data(bag)
    assert (stored["seed"], stored["scenario_yaml"]) == ("7", scenario.read_text())
    assert stored["headland_version"] in headland("--version").stdout
    messages = read_bag(bag, TRUTH, "/tf_static")
    assert messages["/tf_static"]
    lags_s = sorted(abs(when - nanos(it.header.stamp)) / 1e9 for when, it in messages[TRUTH])
    assert lags_s[len(lags_s) // 2] < 0.05
    report = json.loads(headland("report", bag, "--json").stdout)
    assert report["runs"][0]["figures"]["duration_s"] > 0.1


def custom_data(bag):
    return metadata(bag)["custom_data"]


def test_every_dropped_message_is_counted_and_reported(client):
    node, bag = start(client, topics=["/number"], queue_depth=5)
    sender = publisher(client, Float64, "/number", 5)
    client.until(lambda: count(client) == (time.sleep(0.3) or count(client)))
    earlier = re.search(r"dropped: (\d+)?", call(client, "status").message)[1] or 0
    node.process.send_signal(signal.SIGSTOP)
    for number in range(1, 301):
        sender.publish(Float64(data=float(number)))
    node.process.send_signal(signal.SIGCONT)
    sender.wait_for_all_acked()
    reply = call(client, "stop")

    kept = numbers(bag)
    assert kept[-1] == 300
    assert len(kept) < 300
    drops = f"{int(earlier) + 300 - len(kept)} on /number"
    assert reply.message.endswith(drops)
    assert drops in node.output()
    assert f"the recorder dropped messages: {drops}" in exported(bag)[1]


def check_repair(bag, *options):
    """Repairs the bag, and gives its numbers, which `headland` could already read."""
    before, warnings = exported(bag)
    assert "cut short" in warnings
    with pytest.raises(AnyReaderError):
        read_bag(bag)
    assert "is repaired" in headland("repair", bag, *options).stdout
    bag = options[-1] if options else bag
    assert numbers(bag) == before == list(range(1, len(before) + 1))
    with (bag / "bag_0.mcap").open("rb") as file:
        found = sum(1 for _ in make_reader(file, validate_crcs=True).iter_messages())
    assert found == metadata(bag)["message_count"]
    assert "needs no repair" in headland("repair", bag).stdout
    return before


def test_kill_9_loses_nothing_that_has_been_flushed(client):
    node, bag = start(client, topics=["/number"], compression="lz4")
    sender = publisher(client, Float64, "/number")
    for number in range(1, 101):
        sender.publish(Float64(data=float(number)))
    # No later message pushes these out: the recorder must do so itself.
    client.until(lambda: (bag / "bag_0.mcap").stat().st_size > 1000 and len(peek(bag)) == 100)
    node.process.kill()
    client.processes.remove(node)
    node.wait()
    assert len(check_repair(bag)) == 100
    assert (bag / "bag_0.mcap.damaged").exists()
    assert "recorder_version" in custom_data(bag)


def peek(bag):
    try:
        return exported(bag)[0]
    except AssertionError:
        return []


def test_a_full_disk_ends_the_recorder_with_1_and_a_readable_bag(client):
    node, bag = start(client, topics=["/number"])
    sender = publisher(client, Float64, "/number")
    client.processes.remove(node)
    resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, (30_000, 30_000))
    sent = iter(range(1, 10**6))

    def send():
        for _ in range(5):
            sender.publish(Float64(data=float(next(sent))))

    try:
        client.until(lambda: node.process.poll() is not None, send)
    finally:
        node.process.kill()
    assert node.wait() == 1
    assert f"headland repair {bag}" in node.output()
    assert len(check_repair(bag, "-o", client.folder / "elsewhere")) > 100


def test_headland_run_on_a_full_disk_fails_and_leaves_a_bag_that_can_be_repaired(tmp_path):
    robots = [{"model": "cnrbot", "sensors": NO_IMAGING}]
    scenario = write_scenario(tmp_path, world="flat", robots=robots, duration_s=30)
    limited = ["sh", "-c", 'trap "" XFSZ; ulimit -f 8000; exec "$@"', "sh"]
    command = [*limited, "headland", "run", scenario, "--bag", tmp_path / "bag", "--json"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert "bag_0.mcap: File too large" in result.stderr
    headland("repair", tmp_path / "bag")
    last_s = read_bag(tmp_path / "bag", TRUTH)[TRUTH][-1][0] / 1e9
    assert 0 < json.loads(result.stdout)["sim_time_s"] - last_s < 1


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({"topic": ["/a"]}, "the nearest is topics"),
        ({"compression": "zip"}, "`lz4`, `zstd`"),
        ({"split_mb": -1}, "split_mb must be 0 or more"),
        ({"output": "."}, "already exists"),
    ],
)
def test_a_bad_parameter_ends_the_recorder_with_2(tmp_path, parameters, expected):
    node = Process(tmp_path, "recorder", parameters)
    assert node.wait() == 2
    assert expected in node.output()


def test_repair_refuses_what_is_no_mcap(tmp_path):
    (tmp_path / "a.db3").write_text("SQLite format 3")
    assert "ros2 bag reindex" in headland("repair", tmp_path, status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["a.db3"]
