"""`headland export`, against what `rosbags`, Pillow and evo read."""

import csv
import io
import math
import shutil

import numpy as np
import pytest
from evo.tools.file_interface import read_tum_trajectory_file
from foreign_bag import header, message, write_bag
from PIL import Image
from support import headland, nanos, read_bag, run, write_scenario
from topics import DEPTH, MONO, TRUTH

CLOUD = "/sensors/lidar/points"


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    robot = {"model": "polibot", "commands": [{"speed_mps": 0.5, "yaw_rate_radps": 0.2}]}
    run(write_scenario(folder, duration_s=1, robots=[robot]), "--bag", folder / "bag")
    return folder / "bag"


def export(bag, topic, output, *arguments, status=0):
    return headland("export", bag, "--topic", topic, "-o", output, *arguments, status=status)


def table(bag, topic, folder, *arguments):
    export(bag, topic, folder / "out.csv", *arguments)
    with (folder / "out.csv").open(newline="") as file:
        return list(csv.DictReader(file, strict=True))


def read_pcd(path):
    head, data = path.read_bytes().split(b"DATA binary\n", 1)
    lines = {key: words for key, *words in map(str.split, head.decode().splitlines())}
    kinds = [
        f"<{kind.lower()}{size}" for kind, size in zip(lines["TYPE"], lines["SIZE"], strict=True)
    ]
    points = np.frombuffer(data, dtype=list(zip(lines["FIELDS"], kinds, strict=True)))
    assert (
        len(points) == int(lines["POINTS"][0]) == int(lines["WIDTH"][0]) * int(lines["HEIGHT"][0])
    )
    return points


def test_csv_has_every_number_exactly(bag, tmp_path):
    expected = read_bag(bag, "/sensors/imu/data")["/sensors/imu/data"]
    rows = table(bag, "sensors/imu/data", tmp_path)
    for row, (time, imu) in zip(rows, expected, strict=True):
        assert int(row["time_s"].replace(".", "")) == time
        assert int(row["header.stamp"].replace(".", "")) == nanos(imu.header.stamp)
        assert row["header.frame_id"] == "imu_link"
        assert float(row["linear_acceleration.z"]) == imu.linear_acceleration.z
        assert float(row["orientation_covariance.8"]) == imu.orientation_covariance[8]


def test_csv_has_a_row_for_each_joint(bag, tmp_path):
    states = read_bag(bag, "/joint_states")["/joint_states"]
    expected = [pair for _, it in states for pair in zip(it.name, it.velocity, strict=True)]
    rows = table(bag, "/joint_states", tmp_path)
    assert [(row["name"], float(row["velocity"])) for row in rows] == expected


def test_every_topic_but_images_and_clouds_makes_a_rectangular_table(bag, tmp_path):
    for topic, found in read_bag(bag).items():
        if not found[0][1].__msgtype__.endswith(("/Image", "/PointCloud2")):
            csv.field_size_limit(1 << 24)
            rows = table(bag, topic, tmp_path)
            assert len(rows) >= len(found)
            assert all(None not in row and None not in row.values() for row in rows), topic


def test_a_range_counts_from_the_start_and_includes_its_ends(tmp_path):
    records = [(time, "/n", message("std_msgs/Float64", data=time)) for time in range(1, 9)]
    bag = write_bag(tmp_path / "bag", [(0, "/first", message("std_msgs/String")), *records])
    rows = table(bag, "/n", tmp_path, "--start", 2, "--end", 4)
    assert [float(row["data"]) for row in rows] == [2, 3, 4]
    assert rows[0]["time_s"] == "1750000002.123456789"
    assert [float(row["data"]) for row in table(bag, "/n", tmp_path, "--at", 6.5)] == [7]


def test_names_stay_text_in_csv(tmp_path):
    names = ["=1+1", "@SUM(A1)", " -2", 'a,"b"\nc', "plain"]
    joints = message("sensor_msgs/JointState", name=names, position=[-1.5] * 5)
    rows = table(write_bag(tmp_path / "bag", [(0, "/joints", joints)]), "/joints", tmp_path)
    assert [row["name"] for row in rows] == ["'=1+1", "'@SUM(A1)", "' -2", *names[3:]]
    assert {(row["position"], row["effort"]) for row in rows} == {("-1.5", "")}


def test_evo_reads_the_trajectory(bag, tmp_path):
    export(bag, TRUTH, tmp_path / "truth.tum")
    trajectory = read_tum_trajectory_file(tmp_path / "truth.tum")
    assert trajectory.check()[0]
    poses = [it.pose.pose for _, it in read_bag(bag, TRUTH)[TRUTH]]
    assert trajectory.positions_xyz[:, 1].tolist() == [it.position.y for it in poses]
    assert trajectory.orientations_quat_wxyz[:, 0].tolist() == [it.orientation.w for it in poses]
    assert trajectory.timestamps[-1] == 1


def test_each_cloud_is_a_numbered_pcd_file(bag, tmp_path):
    listed = export(bag, CLOUD, tmp_path / "new" / "cloud.pcd").stdout.splitlines()
    clouds = read_bag(bag, CLOUD)[CLOUD]
    for index, (line, (_, cloud)) in enumerate(zip(listed, clouds, strict=True)):
        path = tmp_path / "new" / f"cloud_{index:06}.pcd"
        assert line == f"{nanos(cloud.header.stamp) / 1e9:.9f} {path}"
        points = read_pcd(path)
        assert points.dtype.names == ("x", "y", "z", "intensity", "ring", "time")
        assert points.tobytes() == cloud.data.tobytes()
    assert len(list((tmp_path / "new").iterdir())) == len(clouds) > 1


def test_a_padded_big_endian_cloud_and_a_scan(tmp_path):
    layout = {"names": ["x", "ring"], "formats": [">f4", ">u2"], "offsets": [0, 8], "itemsize": 16}
    data = np.array([(1.5, 3), (-2, 258)], dtype=layout).view("u1")
    fields = [
        {"name": "x", "datatype": 7, "count": 1},
        {"name": "ring", "offset": 8, "datatype": 4},
    ]
    sizes = {"height": 1, "width": 2, "point_step": 16, "row_step": 32, "is_bigendian": True}
    cloud = message("sensor_msgs/PointCloud2", fields=fields, data=data, **sizes)
    rays = {"angle_increment": math.pi / 4, "range_max": 9, "ranges": [1, math.inf, 2]}
    scan = message("sensor_msgs/LaserScan", **rays)
    bag = write_bag(tmp_path / "bag", [(0, "/cloud", cloud), (0, "/scan", scan)])
    export(bag, "/cloud", tmp_path / "cloud.pcd")
    export(bag, "/scan", tmp_path / "scan.pcd")
    assert read_pcd(tmp_path / "cloud.pcd").tolist() == [(1.5, 3), (-2, 258)]
    places = read_pcd(tmp_path / "scan.pcd")[["x", "y"]].tolist()
    assert np.allclose(places, [(1, 0), (0, 2)], atol=1e-6)


@pytest.mark.parametrize(("topic", "dtype"), [(f"/{MONO}/raw", "u1"), (f"/{DEPTH}/raw", "<u2")])
def test_png_is_lossless(bag, tmp_path, topic, dtype):
    export(bag, topic, tmp_path / "frame.png", "--at", 0.5)
    image = next(it for time, it in read_bag(bag, topic)[topic] if time >= 0.5e9)
    assert np.array_equal(np.ravel(Image.open(tmp_path / "frame.png")), image.data.view(dtype))


@pytest.mark.parametrize(
    ("encoding", "is_big", "row", "pixels"),
    [
        ("bgr8", 0, bytes([1, 2, 3, 4, 5, 6, 99, 99]), [[3, 2, 1], [6, 5, 4]]),
        ("mono16", 1, bytes([1, 2, 0, 3]), [258, 3]),
        ("32FC1", 0, np.array([1.25, math.nan], "<f4").tobytes(), [1250, 0]),
        ("yuv422_yuy2", 0, bytes([16, 128, 235, 128]), [[0, 0, 0], [255, 255, 255]]),
    ],
)
def test_other_cameras_encodings(tmp_path, encoding, is_big, row, pixels):
    sizes = {"width": 2, "height": 2, "step": len(row), "is_bigendian": is_big}
    image = message("sensor_msgs/Image", encoding=encoding, data=list(row * 2), **sizes)
    headland(
        "export", write_bag(tmp_path / "bag", [(0, "/image", image)]), "-o", tmp_path / "a.png"
    )
    assert np.array(Image.open(tmp_path / "a.png")).tolist() == [pixels, pixels]


def test_a_compressed_image_is_exported_and_a_broken_one_is_named(tmp_path):
    jpeg = io.BytesIO()
    Image.new("RGB", (16, 8), (200, 40, 40)).save(jpeg, "JPEG")
    records = [
        (time, "/image", message("sensor_msgs/CompressedImage", header=header(time), data=data))
        for time, data in enumerate([[1, 2, 3], list(jpeg.getvalue())])
    ]
    result = export(write_bag(tmp_path / "bag", records), "/image", tmp_path / "a.png")
    assert "1 messages of /image are left out" in result.stderr
    assert np.allclose(Image.open(tmp_path / "a.png"), (200, 40, 40), atol=3)


def test_a_truncated_bag_gives_what_is_readable(bag, tmp_path):
    whole = table(bag, TRUTH, tmp_path)
    cut = shutil.copytree(bag, tmp_path / "cut")
    with (cut / "bag_0.mcap").open("r+b") as file:
        file.truncate(file.seek(0, 2) // 2)
    assert "cut short" in export(cut, TRUTH, tmp_path / "out.csv").stderr
    rows = table(cut, TRUTH, tmp_path)
    assert len(whole) / 3 < len(rows) < len(whole)
    assert rows == whole[: len(rows)]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--topic", "/nope", "-o", "old.csv"], "it has /clock, /tf"),
        (["--topic", CLOUD, "-o", "old.csv"], "exported as .pcd"),
        (["--topic", TRUTH, "-o", "old.xlsx"], "must end in .csv"),
        (["-o", "old.png"], "name one of these with --topic"),
        (["--topic", TRUTH, "-o", "old.csv", "--start", "5"], "its last is at 1.000 s"),
        (["--topic", TRUTH, "-o", "old.csv", "--start", "1", "--end", "0"], "before its start"),
        (["--topic", TRUTH, "-o", "old.csv", "--end", "nan"], "number of seconds"),
        (["--topic", TRUTH, "-o", "old.csv/in.csv"], "cannot write"),
    ],
)
def test_bad_input_is_explained_and_costs_no_file(bag, tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.csv").write_text("kept")
    assert words in headland("export", bag, *arguments, status=2).stderr
    assert [(it.name, it.read_text()) for it in tmp_path.iterdir()] == [("old.csv", "kept")]


def test_an_unknown_type_is_named(tmp_path):
    bag = write_bag(tmp_path / "bag", [(0, "/tank", message("sprayer_msgs/Tank"))])
    assert "sprayer_msgs/msg/Tank" in export(bag, "/tank", tmp_path / "a.csv", status=2).stderr
