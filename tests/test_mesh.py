"""`headland mesh`: from a scan to a world that a robot drives in."""

import json
import math

import numpy as np
import pytest
from foreign_bag import XYZ, cloud, header, message, write_bag
from support import NO_IMAGING, headland, run, write_scenario


def test_a_survey_becomes_a_slope_with_a_wall_that_stops_a_robot(tmp_path):
    random = np.random.default_rng(1)
    x, y = random.uniform(-5, 5, (2, 30_000))
    across, up = random.uniform(-2, 2, 2000), random.uniform(0.3, 1.8, 2000)
    points = np.vstack([np.c_[x, y, 0.1 * x], np.c_[np.full(2000, 3.0), across, up]])
    np.savetxt(tmp_path / "field.xyz", points + np.array([785_000, 4_440_000, 100]), fmt="%.3f")
    command = ["mesh", tmp_path / "field.xyz", "-o", tmp_path / "field.glb"]
    assert json.loads(headland(*command, "--json").stdout)["origin_m"] == [785_000, 4_440_000, 100]
    assert "already exists" in headland(*command, status=2).stderr

    robot = {"model": "cnrbot", "commands": [{"speed_mps": 0.5}], "sensors": NO_IMAGING}
    scenario = write_scenario(tmp_path, world="field.yaml", duration_s=3, robots=[robot])
    climbing = run(scenario)["robots"][0]
    assert climbing["pose"]["pitch_deg"] == pytest.approx(-math.degrees(0.1), abs=1)
    assert climbing["collisions"] == 0
    stopped = run(scenario, "--duration", 8)["robots"][0]
    assert stopped["collisions"] > 0
    assert stopped["pose"]["x_m"] < 3


def test_a_robot_follows_the_row_in_a_scan_of_the_vineyard(tmp_path):
    vineyard = {"rows": 2, "vines_per_row": 16, "bearing_deg": 90}
    scanner = {
        "commands": [{"speed_mps": 0.6}],
        "sensors": {"camera": {"enabled": False}},
    }
    scenario = write_scenario(
        tmp_path,
        world={"vineyard": vineyard},
        duration_s=32,
        rates={"pointcloud": 5, "transforms": 100},
        robots=[scanner],
    )
    run(scenario, "--bag", tmp_path / "bag")
    headland(
        "mesh", tmp_path / "bag", "-o", tmp_path / "scan.glb", "--spacing=0.05", "--max-range=8"
    )

    follower = {
        "pose": {"x_m": 1, "y_m": -1.6, "yaw_deg": -5},
        "pilot": {"row_following": {"side": "left", "distance_m": 1.25}},
        "sensors": {"lidar": {"enabled": False}},
    }
    scenario = write_scenario(tmp_path, world="scan.yaml", duration_s=22, robots=[follower])
    result = run(scenario)["robots"][0]
    assert result["collisions"] == 0
    assert result["pose"]["x_m"] > 9
    assert result["pose"]["y_m"] == pytest.approx(-1.25, abs=0.15)


def test_a_bag_that_cannot_place_its_clouds_says_why(tmp_path):
    def tf(time_s, x_m=0):
        transform = {"translation": {"x": x_m}, "rotation": {"w": 1}}
        link = {"header": header(time_s, "odom"), "child_frame_id": "lidar", "transform": transform}
        return message("tf2_msgs/TFMessage", transforms=[link])

    def mesh(name, *records):
        bag = write_bag(tmp_path / name, records)
        return json.loads(headland("mesh", bag, "-o", tmp_path / f"{name}.glb", "--json").stdout)

    def floor(time_s, z_m):
        it = cloud(
            XYZ, np.mgrid[1:11, :10, z_m : z_m + 1].reshape(3, -1).T.astype("f4"), time_s, "lidar"
        )
        it.row_step = 0
        return it

    (warning,) = mesh("fixed", (0, "/tf_static", tf(0)), (0, "/c", floor(0, 0)))["warnings"]
    assert "laid over each other" in warning
    first = [(0, "/tf", tf(0)), (0.1, "/c", floor(0, 0)), (5, "/tf", tf(5))]
    result = mesh("reset", *first, (6, "/tf", tf(0, 9)), (6.1, "/c", floor(0, 1)))
    assert result["points"] == 100
    assert "goes back in time" in result["warnings"][0]
    late = tf(0)
    late.transforms[0].child_frame_id = first[2][2].transforms[0].child_frame_id = "arm"
    result = mesh("other", *first, (6, "/tf", late), (6.1, "/c", floor(0, 1)))
    assert (result["points"], result["warnings"]) == (200, [])
