"""`headland rig`, as a user runs it."""

import json
import re

import pytest
import yaml
from support import headland, run, write_scenario

WHEEL = {"radius_m": 0.25, "width_m": 0.2, "grouser_height_m": 0.025, "grousers": 24}
RIG = {"soil": "grc_3", "wheel": WHEEL, "load_n": 172, "slips": [0, 0.2, 0.4]}


def write_rig(folder, **keys):
    path = folder / "rig.yaml"
    path.write_text(yaml.safe_dump({**RIG, **keys}))
    return path


def points(*arguments):
    return json.loads(headland("rig", *arguments, "--json").stdout)["points"]


def test_each_slip_is_tried_at_each_angle_and_shown_in_the_table_and_the_page(tmp_path):
    rig = write_rig(tmp_path, slip_angles_deg=[0, 20])
    found = points(rig)
    settings = [(it["slip"], it["slip_angle_deg"]) for it in found]
    assert settings == [(slip, angle) for angle in (0, 20) for slip in RIG["slips"]]
    for key in ("pull_n", "torque_nm", "sinkage_m"):
        assert found[0][key] < found[1][key] < found[2][key]
    assert abs(found[1]["side_n"]) < 1e-6 < 20 < found[4]["side_n"]

    table = headland("rig", rig, "-o", tmp_path / "rig.html").stdout.splitlines()
    pulls_n = [float(row.split()[2]) for row in table[1:]]
    assert pulls_n == pytest.approx([it["pull_n"] for it in found], abs=0.051)
    page = (tmp_path / "rig.html").read_text()
    assert len(re.findall("<figure", page)) == 6
    assert "<script" not in page
    assert "exists" in headland("rig", rig, "-o", tmp_path / "rig.html", status=2).stderr


def test_a_robot_that_rolls_over_the_same_soil_sinks_as_the_rig_says(tmp_path):
    """Its rear wheels run in the front ones' ruts, so its deepest is not compared."""
    drive = {"gauge_m": 1, "wheel_radius_m": 0.3, "width_m": 0.17, "tyre": {}}
    robot = {"mass_kg": 400, "drive": drive, "commands": [{"speed_mps": 0.5}]}
    scenario = write_scenario(tmp_path, world={"terrain": {"soil": "tilled"}}, robots=[robot])
    sinkage_m = run(scenario, "--duration", 5)["robots"][0]["figures"]["sinkage_mean_m"]
    wheel = {"radius_m": 0.3, "width_m": 0.17, "tyre": {}}
    (point,) = points(write_rig(tmp_path, soil="tilled", wheel=wheel, load_n=981, slips=[0]))
    assert point["sinkage_m"] == pytest.approx(sinkage_m, rel=0.25)


@pytest.mark.parametrize("name", ["farm_tyre", "rover_wheel", "rubber_track"])
def test_a_built_in_rig_pulls_and_wastes_some_of_its_power(name):
    (point,) = points(name, "--set", "slips=[0.2]", "--set", "slip_angles_deg=[0]")
    assert point["pull_n"] > 0
    assert 0.2 < point["efficiency"] < 0.8


def test_a_wheel_that_sinks_past_its_axle_has_no_result(tmp_path):
    rig = write_rig(tmp_path, soil="snow", load_n=2000, slips=[0.2])
    result = headland("rig", rig, "--json", "-o", tmp_path / "rig.html")
    assert json.loads(result.stdout)["points"][0]["pull_n"] is None
    assert "past its axle" in result.stderr


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"slips": [20]}, "from -1 to 0.99"),
        ({"slips": []}, "points"),
        ({"load_n": 0}, "from 0.1"),
        ({"soil": "peat"}, "there is no soil `peat`"),
        ({"soil": "grc_1", "wheel": {"radius_m": 0.1, "width_m": 0.05}}, "no stiffness"),
        ({"track": {"length_m": 1, "width_m": 0.1}}, "not both"),
        ({"wheel": {**WHEEL, "tyre": {}}}, "remove `tyre`"),
        ({"wheel": {"radius_m": 0.2, "width_m": 0.1, "tyre": {"section_height_m": 0.3}}}, "radius"),
    ],
)
def test_a_mistake_is_refused_with_its_place(tmp_path, keys, cause):
    said = headland("rig", write_rig(tmp_path, **keys), status=2).stderr
    assert re.search(r"rig\.yaml:\d+", said), said
    assert cause in said, said
