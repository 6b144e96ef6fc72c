<?xml version="1.0"?>
<!-- CNRbot, a four-wheel-steered robot on two rockers: Rana et al., IEEE Access 12, 2024, doi:10.1109/ACCESS.2024.3509226.
     The paper gives no mass and no dimension but the wheels' diameter. base_link lies 0.3 m above the
     ground, midway between the wheels. -->
<robot name="cnrbot">
  <material name="blue"><color rgba="0.1 0.3 0.65 1"/></material>
  <material name="steel"><color rgba="0.7 0.72 0.75 1"/></material>
  <material name="rubber"><color rgba="0.12 0.12 0.12 1"/></material>
  <material name="hub"><color rgba="0.8 0.8 0.82 1"/></material>
  <material name="white"><color rgba="0.95 0.95 0.95 1"/></material>

  <!-- The hull with its batteries and bumpers. Basis: estimate, for 120 kg in all. -->
  <link name="base_link">
    <inertial>
      <origin xyz="0 0 -0.02"/><mass value="77"/>
      <inertia ixx="1.72737" iyy="4.47627" izz="5.46443" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0.02"/><geometry><box size="0.8 0.46 0.28"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0 0 0.175"/><geometry><box size="0.84 0.5 0.03"/></geometry><material name="blue"/></visual>
    <collision><origin xyz="0 0 0.035"/><geometry><box size="0.8 0.46 0.31"/></geometry></collision>
    <visual><origin xyz="0.53 0 -0.02"/><geometry><box size="0.04 0.8 0.04"/></geometry><material name="blue"/></visual>
    <visual><origin xyz="0.4611 0 -0.02"/><geometry><box size="0.12 0.3 0.03"/></geometry><material name="steel"/></visual>
    <collision><origin xyz="0.53 0 -0.02"/><geometry><box size="0.04 0.8 0.04"/></geometry></collision>
    <visual><origin xyz="-0.53 0 -0.02"/><geometry><box size="0.04 0.8 0.04"/></geometry><material name="blue"/></visual>
    <visual><origin xyz="-0.4611 0 -0.02"/><geometry><box size="0.12 0.3 0.03"/></geometry><material name="steel"/></visual>
    <collision><origin xyz="-0.53 0 -0.02"/><geometry><box size="0.04 0.8 0.04"/></geometry></collision>
  </link>

  <!-- The left rocker with its two steered wheels. Basis: published for the layout and the 10-inch wheels,
       estimate for the rest. -->
  <link name="left_rocker">
    <inertial>
      <mass value="5"/>
      <inertia ixx="0.005" iyy="0.24" izz="0.24" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0.19 0 -0.005" rpy="0 0.1308 0"/><geometry><box size="0.3833 0.05 0.05"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="-0.19 0 -0.005" rpy="0 3.0108 0"/><geometry><box size="0.3833 0.05 0.05"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="0 -0.03 0" rpy="1.570796 0 0"/><geometry><cylinder radius="0.045" length="0.16"/></geometry><material name="rubber"/></visual>
    <collision><origin xyz="0 0 -0.01"/><geometry><box size="0.8 0.05 0.05"/></geometry></collision>
  </link>
  <joint name="left_rocker_joint" type="revolute">
    <parent link="base_link"/><child link="left_rocker"/><origin xyz="0 0.34 0.08"/>
    <axis xyz="0 1 0"/><limit lower="-0.35" upper="0.35" effort="0" velocity="0"/><dynamics damping="15"/>
  </joint>
  <link name="front_left_steering">
    <inertial>
      <origin xyz="0 0 0.12"/><mass value="2.5"/>
      <inertia ixx="0.015" iyy="0.012" izz="0.008" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0.23"/><geometry><cylinder radius="0.04" length="0.12"/></geometry><material name="rubber"/></visual>
    <visual><origin xyz="0 -0.01 0.16"/><geometry><box size="0.06 0.13 0.015"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="0 -0.068 0.07"/><geometry><box size="0.06 0.012 0.19"/></geometry><material name="steel"/></visual>
  </link>
  <joint name="front_left_steering_joint" type="revolute">
    <parent link="left_rocker"/><child link="front_left_steering"/><origin xyz="0.38 0 -0.253"/>
    <axis xyz="0 0 1"/><limit lower="-1.6" upper="1.6" effort="40" velocity="3"/>
  </joint>
  <link name="front_left_wheel">
    <inertial>
      <mass value="5"/>
      <inertia ixx="0.02433" iyy="0.04032" izz="0.02433" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.127" length="0.1"/></geometry><material name="rubber"/></visual>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.07" length="0.106"/></geometry><material name="hub"/></visual>
    <collision><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.127" length="0.1"/></geometry></collision>
  </link>
  <joint name="front_left_wheel_joint" type="continuous">
    <parent link="front_left_steering"/><child link="front_left_wheel"/>
    <axis xyz="0 1 0"/><limit effort="50" velocity="10.05"/>
  </joint>
  <link name="rear_left_steering">
    <inertial>
      <origin xyz="0 0 0.12"/><mass value="2.5"/>
      <inertia ixx="0.015" iyy="0.012" izz="0.008" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0.23"/><geometry><cylinder radius="0.04" length="0.12"/></geometry><material name="rubber"/></visual>
    <visual><origin xyz="0 -0.01 0.16"/><geometry><box size="0.06 0.13 0.015"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="0 -0.068 0.07"/><geometry><box size="0.06 0.012 0.19"/></geometry><material name="steel"/></visual>
  </link>
  <joint name="rear_left_steering_joint" type="revolute">
    <parent link="left_rocker"/><child link="rear_left_steering"/><origin xyz="-0.38 0 -0.253"/>
    <axis xyz="0 0 1"/><limit lower="-1.6" upper="1.6" effort="40" velocity="3"/>
  </joint>
  <link name="rear_left_wheel">
    <inertial>
      <mass value="5"/>
      <inertia ixx="0.02433" iyy="0.04032" izz="0.02433" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.127" length="0.1"/></geometry><material name="rubber"/></visual>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.07" length="0.106"/></geometry><material name="hub"/></visual>
    <collision><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.127" length="0.1"/></geometry></collision>
  </link>
  <joint name="rear_left_wheel_joint" type="continuous">
    <parent link="rear_left_steering"/><child link="rear_left_wheel"/>
    <axis xyz="0 1 0"/><limit effort="50" velocity="10.05"/>
  </joint>

  <!-- The right rocker with its two steered wheels. Basis: published for the layout and the 10-inch wheels,
       estimate for the rest. A differential bar, also an estimate, keeps the hull level between the rockers. -->
  <link name="right_rocker">
    <inertial>
      <mass value="5"/>
      <inertia ixx="0.005" iyy="0.24" izz="0.24" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0.19 0 -0.005" rpy="0 0.1308 0"/><geometry><box size="0.3833 0.05 0.05"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="-0.19 0 -0.005" rpy="0 3.0108 0"/><geometry><box size="0.3833 0.05 0.05"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="0 0.03 0" rpy="1.570796 0 0"/><geometry><cylinder radius="0.045" length="0.16"/></geometry><material name="rubber"/></visual>
    <collision><origin xyz="0 0 -0.01"/><geometry><box size="0.8 0.05 0.05"/></geometry></collision>
  </link>
  <joint name="right_rocker_joint" type="revolute">
    <parent link="base_link"/><child link="right_rocker"/><origin xyz="0 -0.34 0.08"/>
    <axis xyz="0 1 0"/><limit lower="-0.35" upper="0.35" effort="0" velocity="0"/><dynamics damping="15"/>
    <mimic joint="left_rocker_joint" multiplier="-1"/>
  </joint>
  <link name="front_right_steering">
    <inertial>
      <origin xyz="0 0 0.12"/><mass value="2.5"/>
      <inertia ixx="0.015" iyy="0.012" izz="0.008" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0.23"/><geometry><cylinder radius="0.04" length="0.12"/></geometry><material name="rubber"/></visual>
    <visual><origin xyz="0 0.01 0.16"/><geometry><box size="0.06 0.13 0.015"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="0 0.068 0.07"/><geometry><box size="0.06 0.012 0.19"/></geometry><material name="steel"/></visual>
  </link>
  <joint name="front_right_steering_joint" type="revolute">
    <parent link="right_rocker"/><child link="front_right_steering"/><origin xyz="0.38 0 -0.253"/>
    <axis xyz="0 0 1"/><limit lower="-1.6" upper="1.6" effort="40" velocity="3"/>
  </joint>
  <link name="front_right_wheel">
    <inertial>
      <mass value="5"/>
      <inertia ixx="0.02433" iyy="0.04032" izz="0.02433" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.127" length="0.1"/></geometry><material name="rubber"/></visual>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.07" length="0.106"/></geometry><material name="hub"/></visual>
    <collision><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.127" length="0.1"/></geometry></collision>
  </link>
  <joint name="front_right_wheel_joint" type="continuous">
    <parent link="front_right_steering"/><child link="front_right_wheel"/>
    <axis xyz="0 1 0"/><limit effort="50" velocity="10.05"/>
  </joint>
  <link name="rear_right_steering">
    <inertial>
      <origin xyz="0 0 0.12"/><mass value="2.5"/>
      <inertia ixx="0.015" iyy="0.012" izz="0.008" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0.23"/><geometry><cylinder radius="0.04" length="0.12"/></geometry><material name="rubber"/></visual>
    <visual><origin xyz="0 0.01 0.16"/><geometry><box size="0.06 0.13 0.015"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="0 0.068 0.07"/><geometry><box size="0.06 0.012 0.19"/></geometry><material name="steel"/></visual>
  </link>
  <joint name="rear_right_steering_joint" type="revolute">
    <parent link="right_rocker"/><child link="rear_right_steering"/><origin xyz="-0.38 0 -0.253"/>
    <axis xyz="0 0 1"/><limit lower="-1.6" upper="1.6" effort="40" velocity="3"/>
  </joint>
  <link name="rear_right_wheel">
    <inertial>
      <mass value="5"/>
      <inertia ixx="0.02433" iyy="0.04032" izz="0.02433" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.127" length="0.1"/></geometry><material name="rubber"/></visual>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.07" length="0.106"/></geometry><material name="hub"/></visual>
    <collision><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.127" length="0.1"/></geometry></collision>
  </link>
  <joint name="rear_right_wheel_joint" type="continuous">
    <parent link="rear_right_steering"/><child link="rear_right_wheel"/>
    <axis xyz="0 1 0"/><limit effort="50" velocity="10.05"/>
  </joint>

  <!-- The sensor mast. Basis: estimate. -->
  <link name="mast">
    <inertial>
      <origin xyz="0 0 -0.15"/><mass value="3"/>
      <inertia ixx="0.1" iyy="0.1" izz="0.01" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 -0.2"/><geometry><box size="0.04 0.04 0.64"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="-0.15 0 0.06"/><geometry><box size="0.3 0.03 0.02"/></geometry><material name="steel"/></visual>
    <collision><origin xyz="0 0 -0.2"/><geometry><box size="0.06 0.06 0.64"/></geometry></collision>
  </link>
  <joint name="mast_joint" type="fixed">
    <parent link="base_link"/><child link="mast"/><origin xyz="0.2 0 0.7"/>
  </joint>

  <!-- Sensor frames. Basis: estimate; the paper lists the sensors but not their places. -->
  <link name="imu_link"/>
  <joint name="imu_joint" type="fixed">
    <parent link="base_link"/><child link="imu_link"/><origin xyz="0 0 0.1"/>
  </joint>
  <link name="gps_link">
    <visual><origin xyz="0 0 -0.0125"/><geometry><cylinder radius="0.06" length="0.025"/></geometry><material name="white"/></visual>
  </link>
  <joint name="gps_joint" type="fixed">
    <parent link="base_link"/><child link="gps_link"/><origin xyz="-0.08 0 0.795"/>
  </joint>
  <link name="velodyne">
    <visual><origin xyz="0 0 -0.03"/><geometry><cylinder radius="0.0515" length="0.02"/></geometry><material name="steel"/></visual>
  </link>
  <joint name="velodyne_joint" type="fixed">
    <parent link="base_link"/><child link="velodyne"/><origin xyz="0.2 0 0.86"/>
  </joint>
  <link name="camera_link">
    <visual><origin xyz="-0.015 -0.0175 0"/><geometry><box size="0.025 0.09 0.025"/></geometry><material name="steel"/></visual>
  </link>
  <joint name="camera_joint" type="fixed">
    <parent link="base_link"/><child link="camera_link"/><origin xyz="0.28 0 0.7"/>
  </joint>
</robot>
