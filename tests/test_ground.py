"""The ways to describe a soil."""

import json
import math

import pytest
import yaml
from support import headland

FIGURES = {"n": 1, "kc_kn": 1, "kphi_kn": 900, "cohesion_kpa": 2, "friction_angle_deg": 30}


def checked(folder, keys, status=0):
    path = folder / "soil.yaml"
    path.write_text(yaml.safe_dump(keys))
    result = headland("check", path, "--json", status=status)
    return result.stderr if status else json.loads(result.stdout)["soil"] | {"name": None}


def ground_of(world, *overrides):
    sets = [word for it in overrides for word in ("--set", it)]
    return json.loads(headland("check", world, "--json", *sets).stdout)["world"]["soils"][0]


def test_loam_has_the_manuals_figures(tmp_path):
    soil = checked(tmp_path, {"texture": "loam", "cone_index_kpa": 500})
    plate_kpa = (soil["kc_kn"] / 0.2 + soil["kphi_kn"]) * 0.05 ** soil["n"]
    assert plate_kpa == pytest.approx(307 * 0.5**1.27 * 1.5)
    assert soil["cohesion_kpa"] == pytest.approx(19.5 * 0.5**0.24)
    assert math.tan(math.radians(soil["friction_angle_deg"])) == pytest.approx(0.54 * 0.5**0.24)
    assert soil["shear_modulus_m"] == pytest.approx(0.0172)


def test_moisture_gives_the_cone_index_of_fassts_lean_clay(tmp_path):
    cone_index_kpa = 6.895 * math.exp(10.998 - 1.848 * math.log(25))
    by_cone = checked(tmp_path, {"texture": "loam", "cone_index_kpa": cone_index_kpa})
    for keys in ({"texture": "loam"}, {"base": "turf"}):
        by_moisture = checked(tmp_path, {**keys, "moisture": 0.35})
        assert [by_moisture[it] for it in FIGURES] == pytest.approx([by_cone[it] for it in FIGURES])


def test_clay_has_more_cohesion_and_less_friction_than_sand(tmp_path):
    sand, clay = (
        checked(tmp_path, {"base": "tilled", "texture": texture}) for texture in ("sand", "clay")
    )
    assert clay["cohesion_kpa"] > 3 * sand["cohesion_kpa"]
    assert clay["friction_angle_deg"] < sand["friction_angle_deg"] - 5


def test_a_stated_figure_holds_over_the_textures(tmp_path):
    turf, changed = (
        checked(tmp_path, {"base": "turf", **keys}) for keys in ({}, {"cohesion_kpa": 3})
    )
    assert changed == {**turf, "cohesion_kpa": 3}


@pytest.mark.parametrize(
    ("base", "keys"),
    [
        ("mud", FIGURES),
        ("asphalt", FIGURES),
        ("dry_sand", {"texture": "clay", "moisture": 0.4}),
        ("turf", {"friction": 0.3}),
    ],
)
def test_a_soil_that_is_described_anew_takes_nothing_from_its_base(tmp_path, base, keys):
    assert checked(tmp_path, {"base": base, **keys}) == checked(tmp_path, keys)


@pytest.mark.parametrize("world", ["vineyard", "orchard", "hillside"])
def test_a_built_in_field_is_turf_unless_it_is_given_a_friction(world):
    assert ground_of("vineyard", f"world={world}") == "turf"
    assert ground_of("vineyard", f"world={world}", "world.terrain.friction=1") == "rigid"


def test_a_world_that_states_its_gravity_is_no_soil(tmp_path):
    (tmp_path / "mars.yaml").write_text("gravity_mps2: 3.71")
    assert json.loads(headland("check", tmp_path / "mars.yaml", "--json").stdout)["kind"] == "world"


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"texture": "loam"}, "needs `cone_index_kpa` or `moisture`"),
        ({"base": "dry_sand", "moisture": 0.2}, "needs a `texture`"),
        ({"texture": "loam", "moisture": 0.2, "cone_index_kpa": 900}, "not both"),
        ({"texture": "loam", "moisture": 25}, "a share of the volume"),
        ({"texture": "sand", "moisture": 0.6}, "0.40 at most"),
        ({"texture": "loam", "cone_index_kpa": 1.2}, "from 50"),
        ({"texture": "peat", "moisture": 0.2}, "clay_loam"),
        ({"texture": "loam", "moisture": 0.2, **FIGURES}, "would change nothing"),
        ({"base": "ice", "cohesion_kpa": 2}, "hard ground"),
        ({"base": "snow", "depth_m": 0.1}, "`subsoil`"),
        ({"base": "snow", "depth_m": 0.1, "subsoil": "mud"}, "of its own"),
        ({"n": 1, "kphi_kn": 900}, "`kc_kn`"),
    ],
)
def test_a_mistake_is_refused_with_its_place(tmp_path, keys, cause):
    said = checked(tmp_path, keys, status=2)
    assert "soil.yaml:" in said, said
    assert cause in said, said
