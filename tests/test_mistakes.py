"""Slips that users make in a scenario. Each is refused, or does what was meant."""

import json

import pytest
import yaml
from foreign_bag import message, write_bag
from support import NO_IMAGING, ROOT, headland, run, write_scenario

ROVER = str(ROOT / "examples/gazebo/rover.urdf.xacro")


def check(*changes, file="flat", status=0):
    result = headland("check", file, "--json", *(f"--set={it}" for it in changes), status=status)
    return result.stderr if status else json.loads(result.stdout)


@pytest.mark.parametrize(
    ("change", "remedy"),
    [
        ("robots.0.drive.width_m=0.4", "set `width_m` in each of `drive.tracks`"),
        ("robots.0.drive.wheel_radius_m=0.4", "set `sprocket_radius_m` in each"),
        ("robots.0.drive.grouser_height_m=0.05", "set `grouser_height_m` in each"),
        ("robots.0.drive.wheels=[left_sprocket_joint]", "`drive.tracks` drive it"),
        ("robots.0.drive.kinematic.effective_wheelbase_m=1", "set `effective_gauge_m` instead"),
        ("robots.0={model: cnrbot, drive: {gauge_m: 2}}", "the URDF says where the two sides"),
        ("robots.0={model: cnrbot, drive: {wheelbase_m: 2}}", "the URDF says where the axles"),
        (
            "robots.0.battery={nominal_voltage_v: 48, full_voltage_v: 26}",
            "change the nominal, full, empty and cut-off",
        ),
        ("robots.0.follow.odometry_topic=/odom", "needs `fidelity: follow`"),
        ("rates.clock=0.01", "0, or at least 0.1 Hz"),
        ("robots.0.drive.tracks.0.rollers.1.radius_m=0.62", "one lies within the other"),
        ("world.terrain.soil={base: rigid}", "set `terrain.friction`"),
    ],
)
def test_a_key_that_would_not_do_what_was_meant_is_refused(change, remedy):
    assert remedy in check(change, status=2)


def test_a_size_that_only_repeats_the_robots_own_is_no_mistake():
    assert check("robots.0={model: cnrbot, drive: {gauge_m: 0.68}}")["warnings"] == []


def test_a_drive_with_no_model_is_not_laid_over_polibot(tmp_path):
    path = write_scenario(tmp_path, robots=[{"drive": {"wheel_radius_m": 0.3, "gauge_m": 1}}])
    (robot,) = check("world=flat", file=path)["robots"]
    assert ([wheel["radius_m"] for wheel in robot["wheels"]], robot["tracks"]) == ([0.3] * 4, [])
    assert "a robot needs `urdf`" in check("robots=[{drive: {gauge_m: 1}}]", status=2)


def test_two_tracks_on_one_sprocket_are_refused():
    left = yaml.safe_load((ROOT / "config/robots/polibot.yaml").read_text())["drive"]["tracks"][0]
    refusal = check(f"robots.0.drive.tracks={json.dumps([left, left])}", status=2)
    assert "a second track has this sprocket" in refusal


@pytest.mark.parametrize("model", ["polibot", "cnrbot"])
@pytest.mark.parametrize(("fidelity", "z_m"), [("full", 0), ("kinematic", 1)])
def test_a_height_meant_for_the_ground_throws_no_robot(tmp_path, model, fidelity, z_m):
    robot = {"model": model, "fidelity": fidelity, "sensors": NO_IMAGING}
    robots = [robot | {"pose": {"z_m": z_m}}, robot | {"pose": {"y_m": 5}}]
    result = run(write_scenario(tmp_path, world="flat", duration_s=2, robots=robots))
    placed, standing = result["robots"]
    assert placed["distance_m"] < 0.1
    assert placed["pose"]["z_m"] == pytest.approx(standing["pose"]["z_m"], abs=0.01)
    assert any("into the ground" in it for it in result["warnings"]) == (fidelity == "full")


def test_a_skid_steered_robot_turns_wherever_its_root_lies(tmp_path):
    def yaw_deg(middle_m):
        hull = f"<origin xyz='0 {middle_m} 0'/><geometry><box size='0.6 0.4 0.1'/></geometry>"
        wheel = (
            "<origin rpy='1.5708 0 0'/><geometry><cylinder radius='0.1' length='0.05'/></geometry>"
        )
        parts = [f"<link name='base'><collision>{hull}</collision></link>"]
        for index, (x_m, y_m) in enumerate((x, y) for x in (-0.2, 0.2) for y in (-0.3, 0.3)):
            parts.append(
                f"<link name='w{index}'><collision>{wheel}</collision></link>"
                f"<joint name='j{index}' type='continuous'><parent link='base'/>"
                f"<child link='w{index}'/><origin xyz='{x_m} {middle_m + y_m} 0'/>"
                "<axis xyz='0 1 0'/></joint>"
            )
        (tmp_path / "r.urdf").write_text(f"<robot name='r'>{''.join(parts)}</robot>")
        robots = [{"model": "r.urdf", "commands": [{"speed_mps": 0.3, "yaw_rate_radps": 0.5}]}]
        scenario = write_scenario(tmp_path, world="flat", duration_s=4, robots=robots)
        return run(scenario)["robots"][0]["pose"]["yaw_deg"]

    assert yaw_deg(0) > 45
    assert yaw_deg(0.35) == pytest.approx(yaw_deg(0), rel=0.1)


def test_a_name_in_topics_beats_topic():
    changes = "robots.0.sensors.imu={topic: main, topics: {data: own}}"
    assert "/own" in run(ROVER, "--duration", 0.01, "--set", changes)["messages"]


def test_a_file_is_of_the_kind_of_its_base(tmp_path):
    (tmp_path / "a.yaml").write_text("{base: cnrbot, mass_kg: 90}")
    (tmp_path / "b.yaml").write_text("{base: a.yaml}")
    assert check(file=tmp_path / "b.yaml")["robots"][0]["mass_kg"] == pytest.approx(90)


def test_check_shows_a_short_step_as_it_is():
    assert "step_s: 0.00025" in headland("check", "vineyard", "--set", "step_s=0.00025").stdout


def test_a_bag_whose_stamps_are_on_another_clock_gives_a_warning(tmp_path):
    records = [(tick / 10, "/imu", message("sensor_msgs/Imu")) for tick in range(3)]
    sensors = {"imu": {"source": {"topic": "/imu", "bag": "real"}}} | NO_IMAGING
    write_bag(tmp_path / "real", records)
    scenario = write_scenario(tmp_path, world="flat", duration_s=0.3, robots=[{"sensors": sensors}])
    assert sum("`restamp: true`" in it for it in run(scenario)["warnings"]) == 1
