<?xml version="1.0"?>
<!-- A robot of 250 kg on 6.5/80-12 tyres, with a trailer of 150 kg on the same. -->
<robot name="tug" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:macro name="body" params="name mass x z">
    <link name="${name}">
      <inertial>
        <origin xyz="${x} 0 ${z}"/><mass value="${mass}"/>
        <inertia ixx="${mass/18}" iyy="${mass/7}" izz="${mass/6}" ixy="0" ixz="0" iyz="0"/>
      </inertial>
      <collision><origin xyz="${x} 0 ${z}"/><geometry><box size="1.1 0.6 0.35"/></geometry></collision>
    </link>
  </xacro:macro>
  <xacro:macro name="wheel" params="name on x y">
    <link name="${name}">
      <inertial><mass value="10"/><inertia ixx="0.25" iyy="0.45" izz="0.25" ixy="0" ixz="0" iyz="0"/></inertial>
      <collision><origin rpy="${pi/2} 0 0"/><geometry><cylinder radius="0.29" length="0.165"/></geometry></collision>
    </link>
    <joint name="${name}_axle" type="continuous">
      <parent link="${on}"/><child link="${name}"/><origin xyz="${x} ${y} 0"/><axis xyz="0 1 0"/>
    </joint>
  </xacro:macro>
  <xacro:macro name="axle" params="name on x">
    <xacro:wheel name="${name}_left" on="${on}" x="${x}" y="0.5"/>
    <xacro:wheel name="${name}_right" on="${on}" x="${x}" y="-0.5"/>
  </xacro:macro>
  <xacro:body name="base_link" mass="210" x="0" z="0.15"/>
  <xacro:axle name="front" on="base_link" x="0.55"/>
  <xacro:axle name="rear" on="base_link" x="-0.55"/>
  <xacro:body name="trailer" mass="130" x="-1.15" z="0.35"/>
  <xacro:axle name="trailer" on="trailer" x="-1.3"/>
  <joint name="hitch" type="revolute">
    <parent link="base_link"/><child link="trailer"/><origin xyz="-0.9 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.5" upper="0.5" effort="0" velocity="10"/>
  </joint>
</robot>
