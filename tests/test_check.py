"""`headland check`, and other people's robots and worlds driven through `headland run`."""

import json
import math
from xml.etree import ElementTree

import pytest
import xacro
from support import ROOT, headland, run, write_scenario

PARTS = """<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:property name="size" value="${xacro.load_yaml('size.yaml')}"/>
  <xacro:property name="r" value="${size.wheel.radius * scale}"/>
  <xacro:property name="scale" value="$(arg scale)"/>
  <xacro:macro name="body" params="name kg:=0.5 **shape">
    <link name="${name}">
      <inertial>
        <mass value="${kg * scale ** 3}"/>
        <xacro:property name="i" value="${kg * scale ** 3 * r * r / 2}"/>
        <inertia ixx="${i}" iyy="${i}" izz="${i}"/>
      </inertial>
      <xacro:insert_block name="shape"/>
    </link>
  </xacro:macro>
  <xacro:macro name="hinge" params="name parent:=^|base_link axis:='0 1 0' at:=${[0, 0, 0]}">
    <joint name="${name}_joint" type="continuous">
      <parent link="${parent}"/><child link="${name}"/><axis xyz="${axis}"/>
      <origin xyz="${' '.join([str(x * r) for x in at])}"/>
    </joint>
  </xacro:macro>
  <xacro:macro name="axle" params="name x steered:=false sides:=${[1,-1]}">
    <xacro:if value="${sides}">
      <xacro:property name="side" value="${sides.pop(0)}" lazy_eval="false"/>
      <xacro:property name="wheel" value="${'%s_%s' % (name, 'left' if side > 0 else 'right')}"/>
      <xacro:body name="${wheel}"><shape><collision>
        <origin rpy="${size.wheel.tilt} 0 0"/>
        <geometry><cylinder radius="${r}" length="${r / 2}"/></geometry>
      </collision></shape></xacro:body>
      <xacro:if value="${steered}">
        <xacro:body name="${wheel}_pin" kg="0.1"><none/></xacro:body>
        <xacro:hinge name="${wheel}_pin" axis="0 0 ${side}" at="${[x, 2 * side, 0]}"/>
        <xacro:hinge name="${wheel}" parent="${wheel}_pin"/>
      </xacro:if>
      <xacro:unless value="${steered}">
        <xacro:hinge name="${wheel}" axis="0 ${side} 0" at="${[x, 2 * side, 0]}"/>
      </xacro:unless>
      <xacro:axle name="${name}" x="${x}" steered="${steered}" sides="${sides}"/>
    </xacro:if>
  </xacro:macro>
</robot>"""

ROVER = """<robot name="rover" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="layout" default="skid"/>
  <xacro:arg name="scale" default="1"/>
  <xacro:property name="layout" value="$(arg layout)"/>
  <xacro:include filename="parts.xacro"/>
  <xacro:body name="base_link" kg="10"><shape>
    <collision><geometry><box size="${4 * r} ${3 * r} ${r / 2}"/></geometry></collision>
  </shape></xacro:body>
  <xacro:if value="${layout == 'differential'}">
    <xacro:axle name="drive" x="0.5"/>
    <link name="ball">
      <collision><geometry><sphere radius="${r / 2}"/></geometry></collision>
    </link>
    <joint name="ball_joint" type="fixed">
      <parent link="base_link"/><child link="ball"/><origin xyz="${-2 * r} 0 ${-r / 2}"/>
    </joint>
  </xacro:if>
  <xacro:unless value="${layout == 'differential'}">
    <xacro:axle name="front" x="1.5" steered="${layout in ('ackermann', 'four_wheel')}"/>
    <xacro:axle name="rear" x="-1.5" steered="${layout == 'four_wheel'}"/>
  </xacro:unless>
  <gazebo><note>${1e-5} ${2 ** 0.5} ${-7 // 2} ${round(2.675, 2)} ${size} $${kept}</note></gazebo>
</robot>"""


@pytest.fixture
def rover(tmp_path):
    (tmp_path / "size.yaml").write_text("wheel: {radius: !millimeters 100, tilt: !degrees 90}")
    (tmp_path / "parts.xacro").write_text(PARTS)
    (tmp_path / "rover.urdf.xacro").write_text(ROVER)
    return tmp_path / "rover.urdf.xacro"


def check(*arguments):
    return json.loads(headland("check", *arguments, "--json").stdout)


def elements(xml):
    found = ElementTree.fromstring(xml).iter()
    return [(it.tag, it.attrib, (it.text or "").strip(), len(it)) for it in found]


@pytest.mark.parametrize("layout", ["differential", "skid", "ackermann", "four_wheel"])
def test_expansion_matches_the_reference_xacro(rover, layout):
    expected = xacro.process_file(str(rover), mappings={"layout": layout, "scale": "0.3"}).toxml()
    found = headland("check", rover, "--expand", f"--arg=layout:={layout}", "--arg=scale:=0.3")
    assert elements(found.stdout) == elements(expected)


@pytest.mark.parametrize("scale", [0.3, 1, 4])
@pytest.mark.parametrize("layout", ["differential", "skid", "tracks", "ackermann", "four_wheel"])
def test_a_robot_of_any_layout_and_size_follows_its_commands(rover, layout, scale):
    speed = 0.5 * math.sqrt(scale)
    robot = {"model": rover.name, "xacro_args": {"layout": layout, "scale": scale}}
    if layout == "tracks":
        robot["drive"] = {"kind": "tracks"}

    def pose(yaw_rate):
        commands = [{"at_s": 0, "speed_mps": speed, "yaw_rate_radps": yaw_rate}]
        robots = [{**robot, "commands": commands}]
        scenario = write_scenario(rover.parent, world="flat", duration_s=6, robots=robots)
        return run(scenario)["robots"][0]["pose"]

    straight, turned = pose(0), pose(0.15)
    assert straight["x_m"] == pytest.approx(6 * speed, rel=0.08)
    assert abs(straight["y_m"]) < 0.01 * scale
    slips = layout in ("skid", "tracks")
    assert (0.4 if slips else 0.88) < math.radians(turned["yaw_deg"]) / 0.9 < 1.05


def test_check_says_what_it_understood_and_assumed(rover):
    preview = rover.with_name("rover.png")
    report = check(rover, "--arg", "layout:=ackermann", "--preview", preview)
    robot = report["robots"][0]
    assert robot["mass_kg"] == pytest.approx(12.2)
    assert robot["drive"]["kind"] == "ackermann"
    assert [wheel["radius_m"] for wheel in robot["wheels"]] == pytest.approx([0.1] * 4)
    assert any("inferred from its geometry" in line for line in report["assumed"])
    assert preview.read_bytes().startswith(b"\x89PNG")
    assert "already exists" in headland("check", rover, "--preview", preview, status=2).stderr
    assert "mass_kg: 125" in headland("check", "polibot").stdout


def test_check_tells_each_kind_of_file(tmp_path):
    for kind, path in [
        ("scenario", "config/scenarios/vineyard.yaml"),
        ("robot", "config/robots/cnrbot.yaml"),
        ("world", "worlds/orchard.yaml"),
        ("soil", "config/soils/snow.yaml"),
        ("preset", "config/sensors/vlp16.yaml"),
    ]:
        assert check(ROOT / path)["kind"] == kind
    for kind, text in [
        ("world", "rocks: {count: 3}"),
        ("robot", f"base: {ROOT}/config/robots/cnrbot.yaml\nmass_kg: 90"),
        ("soil", f"base: {ROOT}/config/soils/snow.yaml\nshear_modulus_m: 0.03"),
        ("preset", "base: vlp16\ncolumns: 900"),
    ]:
        (tmp_path / "own.yaml").write_text(text)
        assert check(tmp_path / "own.yaml")["kind"] == kind
    mesh = tmp_path / "a b.obj"
    mesh.write_text("v 0 0 0\nv 2 0 0\nv 0 1 3\nf 1 2 3\n")
    assert check(mesh)["max_m"] == [2, 1, 3]
    mesh.write_text("v 0 0 0\nf 1 2 3\n")
    assert "a b.obj:2:" in headland("check", mesh, status=2).stderr


def test_a_robot_climbs_the_mesh_ground_of_a_gazebo_world(tmp_path):
    (tmp_path / "hill.obj").write_text("v -9 -9 -1\nv 9 -9 1\nv 9 9 1\nv -9 9 -1\nf 1 2 3 4\n")
    geometry = "<geometry><mesh><uri>hill.obj</uri></mesh></geometry>"
    model = f"<model name='hill'><link name='l'><collision>{geometry}</collision></link></model>"
    (tmp_path / "farm.world").write_text(f"<sdf><world>{model}</world></sdf>")
    robot = {"model": "cnrbot", "commands": [{"speed_mps": 0.5}]}
    robot["sensors"] = {"camera": {"enabled": False}}
    summary = run(write_scenario(tmp_path, world="farm.world", duration_s=5, robots=[robot]))
    result = summary["robots"][0]
    assert result["pose"]["pitch_deg"] == pytest.approx(-math.degrees(math.atan(1 / 9)), abs=0.3)
    assert result["distance_m"] > 2.2
    assert result["collisions"] == 0


@pytest.mark.parametrize("kind", ["scenario", "robot", "world", "soil", "sensor"])
def test_the_shipped_schema_is_current(kind):
    path = f"config/schemas/{kind}.json"
    is_current = headland("schema", kind).stdout == (ROOT / path).read_text()
    assert is_current, f"run: headland schema {kind} > {path}"


def test_a_users_topic_beats_the_gazebo_tags_and_only_published_ones_are_listed():
    rover = ROOT / "examples/gazebo/rover.urdf.xacro"
    changes = ["--set", "robots.0.sensors.lidar.topic=front"]
    (robot,) = json.loads(headland("check", rover, "--json", *changes).stdout)["robots"]
    listed = {f"/{topic}" for sensor in robot["sensors"] for topic in sensor["topics"]}
    published = set(run(rover, "--duration", 0.1, *changes)["messages"])
    assert {"/front", "/imu"} <= listed <= published
    assert "/scan" not in published
