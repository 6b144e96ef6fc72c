<?xml version="1.0"?>
<!-- Polibot, a tracked robot with an articulated suspension: Rana et al., IEEE Access 12, 2024, doi:10.1109/ACCESS.2024.3509226.
     The paper gives the mass, centre of gravity and inertia, and no dimension. Every length here is an
     estimate that agrees with those. base_link lies 0.2 m above the middle of the tracks' contact. -->
<robot name="polibot">
  <material name="red"><color rgba="0.8 0.16 0.1 1"/></material>
  <material name="steel"><color rgba="0.7 0.72 0.75 1"/></material>
  <material name="rubber"><color rgba="0.12 0.12 0.12 1"/></material>
  <material name="hub"><color rgba="0.9 0.75 0.2 1"/></material>
  <material name="white"><color rgba="0.95 0.95 0.95 1"/></material>

  <!-- The hull. Basis: derived; the published mass, centre of gravity and inertia less every other link's. -->
  <link name="base_link">
    <inertial>
      <origin xyz="-0.0145747 0 -0.0036851"/><mass value="87"/>
      <inertia ixx="3.786172" iyy="2.892012" izz="5.116881" ixy="7.21e-05" ixz="-0.0588952" iyz="3.09e-05"/>
    </inertial>
    <visual><origin xyz="0.02 0 0.02"/><geometry><box size="0.8 0.52 0.24"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0 0 0.155"/><geometry><box size="0.6 0.46 0.03"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="-0.04 0 0.13" rpy="1.570796 0 0"/><geometry><cylinder radius="0.02" length="0.7"/></geometry><material name="steel"/></visual>
    <collision><origin xyz="0.02 0 0.02"/><geometry><box size="0.8 0.52 0.24"/></geometry></collision>
  </link>

  <!-- The left track. Basis: estimate, but for the layout, which is published. A positive arm angle lifts
       its wheel. The belt is drawn as it lies at rest; config/robots/polibot.yaml gives its mechanics. -->
  <link name="left_belt">
    <inertial>
      <origin xyz="0.03 0 -0.03"/><mass value="5"/>
      <inertia ixx="0.06" iyy="0.4" izz="0.35" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0.4312 0 -0.1349" rpy="0 2.5567 0"/><geometry><box size="0.1805 0.12 0.012"/></geometry><material name="rubber"/></visual>
    <visual><origin xyz="0 0 -0.194" rpy="0 -3.1416 0"/><geometry><box size="0.65 0.12 0.012"/></geometry><material name="rubber"/></visual>
    <visual><origin xyz="-0.2296 0 0.0415" rpy="0 -0.8033 0"/><geometry><box size="0.3908 0.12 0.012"/></geometry><material name="rubber"/></visual>
    <visual><origin xyz="0.2372 0 0.1169" rpy="0 0.3208 0"/><geometry><box size="0.5344 0.12 0.012"/></geometry><material name="rubber"/></visual>
    <visual><origin xyz="0 -0.03 -0.055"/><geometry><box size="0.5 0.16 0.04"/></geometry><material name="steel"/></visual>
  </link>
  <joint name="left_belt_joint" type="fixed">
    <parent link="base_link"/><child link="left_belt"/><origin xyz="0 0.35 0"/>
  </joint>
  <link name="left_sprocket">
    <inertial>
      <mass value="2"/>
      <inertia ixx="0.00405" iyy="0.00476" izz="0.00405" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.081" length="0.12"/></geometry><material name="rubber"/></visual>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.069" length="0.126"/></geometry><material name="hub"/></visual>
  </link>
  <joint name="left_sprocket_joint" type="continuous">
    <parent link="base_link"/><child link="left_sprocket"/><origin xyz="-0.04 0.35 0.13"/>
    <axis xyz="0 1 0"/><limit effort="35" velocity="10.05"/>
  </joint>
  <link name="left_front_arm">
    <inertial>
      <origin xyz="0.0525 0 -0.0115"/><mass value="0.7"/>
      <inertia ixx="0.0008" iyy="0.0013" izz="0.0008" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0.0525 0.07 -0.0115" rpy="0 0.2156 0"/><geometry><box size="0.1075 0.01 0.03"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0.125 0.07 0.0425" rpy="0 -0.3277 0"/><geometry><box size="0.2641 0.01 0.03"/></geometry><material name="red"/></visual>
  </link>
  <joint name="left_front_arm_joint" type="revolute">
    <parent link="base_link"/><child link="left_front_arm"/><origin xyz="0.22 0.35 -0.115"/>
    <axis xyz="0 -1 0"/><limit lower="-0.35" upper="0.45" effort="0" velocity="0"/><dynamics damping="1"/>
  </joint>
  <link name="left_front_wheel">
    <inertial>
      <mass value="1"/>
      <inertia ixx="0.00146" iyy="0.00125" izz="0.00146" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.062" length="0.12"/></geometry><material name="rubber"/></visual>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.05" length="0.126"/></geometry><material name="hub"/></visual>
  </link>
  <joint name="left_front_wheel_joint" type="continuous">
    <parent link="left_front_arm"/><child link="left_front_wheel"/><origin xyz="0.105 0 -0.023"/>
    <axis xyz="0 1 0"/><mimic joint="left_sprocket_joint" multiplier="1.339"/>
  </joint>
  <link name="left_middle_front_arm">
    <inertial>
      <origin xyz="0.054 0 -0.024"/><mass value="0.7"/>
      <inertia ixx="0.0008" iyy="0.0013" izz="0.0008" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0.054 0.07 -0.024" rpy="0 0.4182 0"/><geometry><box size="0.1182 0.01 0.03"/></geometry><material name="red"/></visual>
  </link>
  <joint name="left_middle_front_arm_joint" type="revolute">
    <parent link="base_link"/><child link="left_middle_front_arm"/><origin xyz="0 0.35 -0.09"/>
    <axis xyz="0 -1 0"/><limit lower="-0.35" upper="0.45" effort="0" velocity="0"/><dynamics damping="1"/>
  </joint>
  <link name="left_middle_front_wheel">
    <inertial>
      <mass value="1"/>
      <inertia ixx="0.00146" iyy="0.00125" izz="0.00146" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.062" length="0.12"/></geometry><material name="rubber"/></visual>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.05" length="0.126"/></geometry><material name="hub"/></visual>
  </link>
  <joint name="left_middle_front_wheel_joint" type="continuous">
    <parent link="left_middle_front_arm"/><child link="left_middle_front_wheel"/><origin xyz="0.108 0 -0.048"/>
    <axis xyz="0 1 0"/><mimic joint="left_sprocket_joint" multiplier="1.339"/>
  </joint>
  <link name="left_middle_rear_arm">
    <inertial>
      <origin xyz="-0.054 0 -0.024"/><mass value="0.7"/>
      <inertia ixx="0.0008" iyy="0.0013" izz="0.0008" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="-0.054 0.07 -0.024" rpy="0 2.7234 0"/><geometry><box size="0.1182 0.01 0.03"/></geometry><material name="red"/></visual>
  </link>
  <joint name="left_middle_rear_arm_joint" type="revolute">
    <parent link="base_link"/><child link="left_middle_rear_arm"/><origin xyz="0 0.35 -0.09"/>
    <axis xyz="0 1 0"/><limit lower="-0.35" upper="0.45" effort="0" velocity="0"/><dynamics damping="1"/>
  </joint>
  <link name="left_middle_rear_wheel">
    <inertial>
      <mass value="1"/>
      <inertia ixx="0.00146" iyy="0.00125" izz="0.00146" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.062" length="0.12"/></geometry><material name="rubber"/></visual>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.05" length="0.126"/></geometry><material name="hub"/></visual>
  </link>
  <joint name="left_middle_rear_wheel_joint" type="continuous">
    <parent link="left_middle_rear_arm"/><child link="left_middle_rear_wheel"/><origin xyz="-0.108 0 -0.048"/>
    <axis xyz="0 1 0"/><mimic joint="left_sprocket_joint" multiplier="1.339"/>
  </joint>
  <link name="left_rear_arm">
    <inertial>
      <origin xyz="-0.0525 0 -0.0115"/><mass value="0.7"/>
      <inertia ixx="0.0008" iyy="0.0013" izz="0.0008" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="-0.0525 0.07 -0.0115" rpy="0 2.926 0"/><geometry><box size="0.1075 0.01 0.03"/></geometry><material name="red"/></visual>
  </link>
  <joint name="left_rear_arm_joint" type="revolute">
    <parent link="base_link"/><child link="left_rear_arm"/><origin xyz="-0.22 0.35 -0.115"/>
    <axis xyz="0 1 0"/><limit lower="-0.35" upper="0.45" effort="0" velocity="0"/><dynamics damping="1"/>
  </joint>
  <link name="left_rear_wheel">
    <inertial>
      <mass value="1"/>
      <inertia ixx="0.00146" iyy="0.00125" izz="0.00146" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.062" length="0.12"/></geometry><material name="rubber"/></visual>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.05" length="0.126"/></geometry><material name="hub"/></visual>
  </link>
  <joint name="left_rear_wheel_joint" type="continuous">
    <parent link="left_rear_arm"/><child link="left_rear_wheel"/><origin xyz="-0.105 0 -0.023"/>
    <axis xyz="0 1 0"/><mimic joint="left_sprocket_joint" multiplier="1.339"/>
  </joint>
  <link name="left_tensioner">
    <inertial>
      <mass value="0.2"/>
      <inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="left_tensioner_joint" type="prismatic">
    <parent link="left_front_arm"/><child link="left_tensioner"/><origin xyz="0.25 0 0.085"/>
    <axis xyz="1 0 0"/><limit lower="-0.04" upper="0.04" effort="0" velocity="0"/>
  </joint>
  <link name="left_idler">
    <inertial>
      <mass value="1"/>
      <inertia ixx="0.00173" iyy="0.0018" izz="0.00173" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.072" length="0.12"/></geometry><material name="rubber"/></visual>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.06" length="0.126"/></geometry><material name="hub"/></visual>
  </link>
  <joint name="left_idler_joint" type="continuous">
    <parent link="left_tensioner"/><child link="left_idler"/>
    <axis xyz="0 1 0"/><mimic joint="left_sprocket_joint" multiplier="1.136"/>
  </joint>

  <!-- The right track. Basis: estimate, but for the layout, which is published. A positive arm angle lifts
       its wheel. The belt is drawn as it lies at rest; config/robots/polibot.yaml gives its mechanics. -->
  <link name="right_belt">
    <inertial>
      <origin xyz="0.03 0 -0.03"/><mass value="5"/>
      <inertia ixx="0.06" iyy="0.4" izz="0.35" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0.4312 0 -0.1349" rpy="0 2.5567 0"/><geometry><box size="0.1805 0.12 0.012"/></geometry><material name="rubber"/></visual>
    <visual><origin xyz="0 0 -0.194" rpy="0 -3.1416 0"/><geometry><box size="0.65 0.12 0.012"/></geometry><material name="rubber"/></visual>
    <visual><origin xyz="-0.2296 0 0.0415" rpy="0 -0.8033 0"/><geometry><box size="0.3908 0.12 0.012"/></geometry><material name="rubber"/></visual>
    <visual><origin xyz="0.2372 0 0.1169" rpy="0 0.3208 0"/><geometry><box size="0.5344 0.12 0.012"/></geometry><material name="rubber"/></visual>
    <visual><origin xyz="0 0.03 -0.055"/><geometry><box size="0.5 0.16 0.04"/></geometry><material name="steel"/></visual>
  </link>
  <joint name="right_belt_joint" type="fixed">
    <parent link="base_link"/><child link="right_belt"/><origin xyz="0 -0.35 0"/>
  </joint>
  <link name="right_sprocket">
    <inertial>
      <mass value="2"/>
      <inertia ixx="0.00405" iyy="0.00476" izz="0.00405" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.081" length="0.12"/></geometry><material name="rubber"/></visual>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.069" length="0.126"/></geometry><material name="hub"/></visual>
  </link>
  <joint name="right_sprocket_joint" type="continuous">
    <parent link="base_link"/><child link="right_sprocket"/><origin xyz="-0.04 -0.35 0.13"/>
    <axis xyz="0 1 0"/><limit effort="35" velocity="10.05"/>
  </joint>
  <link name="right_front_arm">
    <inertial>
      <origin xyz="0.0525 0 -0.0115"/><mass value="0.7"/>
      <inertia ixx="0.0008" iyy="0.0013" izz="0.0008" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0.0525 -0.07 -0.0115" rpy="0 0.2156 0"/><geometry><box size="0.1075 0.01 0.03"/></geometry><material name="red"/></visual>
    <visual><origin xyz="0.125 -0.07 0.0425" rpy="0 -0.3277 0"/><geometry><box size="0.2641 0.01 0.03"/></geometry><material name="red"/></visual>
  </link>
  <joint name="right_front_arm_joint" type="revolute">
    <parent link="base_link"/><child link="right_front_arm"/><origin xyz="0.22 -0.35 -0.115"/>
    <axis xyz="0 -1 0"/><limit lower="-0.35" upper="0.45" effort="0" velocity="0"/><dynamics damping="1"/>
  </joint>
  <link name="right_front_wheel">
    <inertial>
      <mass value="1"/>
      <inertia ixx="0.00146" iyy="0.00125" izz="0.00146" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.062" length="0.12"/></geometry><material name="rubber"/></visual>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.05" length="0.126"/></geometry><material name="hub"/></visual>
  </link>
  <joint name="right_front_wheel_joint" type="continuous">
    <parent link="right_front_arm"/><child link="right_front_wheel"/><origin xyz="0.105 0 -0.023"/>
    <axis xyz="0 1 0"/><mimic joint="right_sprocket_joint" multiplier="1.339"/>
  </joint>
  <link name="right_middle_front_arm">
    <inertial>
      <origin xyz="0.054 0 -0.024"/><mass value="0.7"/>
      <inertia ixx="0.0008" iyy="0.0013" izz="0.0008" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0.054 -0.07 -0.024" rpy="0 0.4182 0"/><geometry><box size="0.1182 0.01 0.03"/></geometry><material name="red"/></visual>
  </link>
  <joint name="right_middle_front_arm_joint" type="revolute">
    <parent link="base_link"/><child link="right_middle_front_arm"/><origin xyz="0 -0.35 -0.09"/>
    <axis xyz="0 -1 0"/><limit lower="-0.35" upper="0.45" effort="0" velocity="0"/><dynamics damping="1"/>
  </joint>
  <link name="right_middle_front_wheel">
    <inertial>
      <mass value="1"/>
      <inertia ixx="0.00146" iyy="0.00125" izz="0.00146" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.062" length="0.12"/></geometry><material name="rubber"/></visual>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.05" length="0.126"/></geometry><material name="hub"/></visual>
  </link>
  <joint name="right_middle_front_wheel_joint" type="continuous">
    <parent link="right_middle_front_arm"/><child link="right_middle_front_wheel"/><origin xyz="0.108 0 -0.048"/>
    <axis xyz="0 1 0"/><mimic joint="right_sprocket_joint" multiplier="1.339"/>
  </joint>
  <link name="right_middle_rear_arm">
    <inertial>
      <origin xyz="-0.054 0 -0.024"/><mass value="0.7"/>
      <inertia ixx="0.0008" iyy="0.0013" izz="0.0008" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="-0.054 -0.07 -0.024" rpy="0 2.7234 0"/><geometry><box size="0.1182 0.01 0.03"/></geometry><material name="red"/></visual>
  </link>
  <joint name="right_middle_rear_arm_joint" type="revolute">
    <parent link="base_link"/><child link="right_middle_rear_arm"/><origin xyz="0 -0.35 -0.09"/>
    <axis xyz="0 1 0"/><limit lower="-0.35" upper="0.45" effort="0" velocity="0"/><dynamics damping="1"/>
  </joint>
  <link name="right_middle_rear_wheel">
    <inertial>
      <mass value="1"/>
      <inertia ixx="0.00146" iyy="0.00125" izz="0.00146" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.062" length="0.12"/></geometry><material name="rubber"/></visual>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.05" length="0.126"/></geometry><material name="hub"/></visual>
  </link>
  <joint name="right_middle_rear_wheel_joint" type="continuous">
    <parent link="right_middle_rear_arm"/><child link="right_middle_rear_wheel"/><origin xyz="-0.108 0 -0.048"/>
    <axis xyz="0 1 0"/><mimic joint="right_sprocket_joint" multiplier="1.339"/>
  </joint>
  <link name="right_rear_arm">
    <inertial>
      <origin xyz="-0.0525 0 -0.0115"/><mass value="0.7"/>
      <inertia ixx="0.0008" iyy="0.0013" izz="0.0008" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="-0.0525 -0.07 -0.0115" rpy="0 2.926 0"/><geometry><box size="0.1075 0.01 0.03"/></geometry><material name="red"/></visual>
  </link>
  <joint name="right_rear_arm_joint" type="revolute">
    <parent link="base_link"/><child link="right_rear_arm"/><origin xyz="-0.22 -0.35 -0.115"/>
    <axis xyz="0 1 0"/><limit lower="-0.35" upper="0.45" effort="0" velocity="0"/><dynamics damping="1"/>
  </joint>
  <link name="right_rear_wheel">
    <inertial>
      <mass value="1"/>
      <inertia ixx="0.00146" iyy="0.00125" izz="0.00146" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.062" length="0.12"/></geometry><material name="rubber"/></visual>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.05" length="0.126"/></geometry><material name="hub"/></visual>
  </link>
  <joint name="right_rear_wheel_joint" type="continuous">
    <parent link="right_rear_arm"/><child link="right_rear_wheel"/><origin xyz="-0.105 0 -0.023"/>
    <axis xyz="0 1 0"/><mimic joint="right_sprocket_joint" multiplier="1.339"/>
  </joint>
  <link name="right_tensioner">
    <inertial>
      <mass value="0.2"/>
      <inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="right_tensioner_joint" type="prismatic">
    <parent link="right_front_arm"/><child link="right_tensioner"/><origin xyz="0.25 0 0.085"/>
    <axis xyz="1 0 0"/><limit lower="-0.04" upper="0.04" effort="0" velocity="0"/>
  </joint>
  <link name="right_idler">
    <inertial>
      <mass value="1"/>
      <inertia ixx="0.00173" iyy="0.0018" izz="0.00173" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.072" length="0.12"/></geometry><material name="rubber"/></visual>
    <visual><origin rpy="1.570796 0 0"/><geometry><cylinder radius="0.06" length="0.126"/></geometry><material name="hub"/></visual>
  </link>
  <joint name="right_idler_joint" type="continuous">
    <parent link="right_tensioner"/><child link="right_idler"/>
    <axis xyz="0 1 0"/><mimic joint="right_sprocket_joint" multiplier="1.136"/>
  </joint>

  <!-- The mast with its sensors. Basis: estimate; the published inertia needs about 8 kg at 1.1 m. -->
  <link name="mast">
    <inertial>
      <mass value="8"/>
      <inertia ixx="0.08" iyy="0.08" izz="0.04" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 -0.33"/><geometry><box size="0.04 0.04 0.9"/></geometry><material name="steel"/></visual>
    <visual><geometry><box size="0.16 0.22 0.1"/></geometry><material name="red"/></visual>
    <visual><origin xyz="-0.15 0 0.06"/><geometry><box size="0.3 0.03 0.02"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="0.125 0 -0.02"/><geometry><box size="0.09 0.02 0.012"/></geometry><material name="steel"/></visual>
    <collision><origin xyz="0 0 -0.33"/><geometry><box size="0.06 0.06 0.9"/></geometry></collision>
    <collision><geometry><box size="0.16 0.22 0.1"/></geometry></collision>
  </link>
  <joint name="mast_joint" type="fixed">
    <parent link="base_link"/><child link="mast"/><origin xyz="0 0 0.9"/>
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
    <parent link="base_link"/><child link="gps_link"/><origin xyz="-0.28 0 0.995"/>
  </joint>
  <link name="velodyne">
    <visual><origin xyz="0 0 -0.03"/><geometry><cylinder radius="0.0515" length="0.02"/></geometry><material name="steel"/></visual>
  </link>
  <joint name="velodyne_joint" type="fixed">
    <parent link="base_link"/><child link="velodyne"/><origin xyz="0 0 1.06"/>
  </joint>
  <link name="camera_link">
    <visual><origin xyz="-0.015 -0.0175 0"/><geometry><box size="0.025 0.09 0.025"/></geometry><material name="steel"/></visual>
  </link>
  <joint name="camera_joint" type="fixed">
    <parent link="base_link"/><child link="camera_link"/><origin xyz="0.19 0 0.9"/>
  </joint>
</robot>
