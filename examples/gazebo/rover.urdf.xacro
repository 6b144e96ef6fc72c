<?xml version="1.0"?>
<!-- A skid-steered rover, written for gz-sim. Nothing in it is for Headland. -->
<robot name="rover" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="use_lidar" default="true"/>
  <xacro:property name="radius" value="0.16"/>
  <xacro:property name="gauge" value="0.56"/>

  <xacro:macro name="solid" params="name kg ixx iyy izz rpy:='0 0 0' *shape">
    <link name="${name}">
      <inertial>
        <mass value="${kg}"/>
        <inertia ixx="${ixx}" iyy="${iyy}" izz="${izz}" ixy="0" ixz="0" iyz="0"/>
      </inertial>
      <visual><origin rpy="${rpy}"/><geometry><xacro:insert_block name="shape"/></geometry></visual>
      <collision><origin rpy="${rpy}"/><geometry><xacro:insert_block name="shape"/></geometry></collision>
    </link>
  </xacro:macro>

  <xacro:macro name="wheel" params="name x side">
    <xacro:solid name="${name}_wheel" kg="2.5" ixx="0.019" iyy="0.032" izz="0.019" rpy="${pi / 2} 0 0">
      <cylinder radius="${radius}" length="0.12"/>
    </xacro:solid>
    <joint name="${name}_joint" type="continuous">
      <parent link="base_link"/>
      <child link="${name}_wheel"/>
      <origin xyz="${x} ${side * gauge / 2} -0.04"/>
      <axis xyz="0 1 0"/>
      <limit effort="30" velocity="10"/>
    </joint>
    <gazebo reference="${name}_wheel"><material>Gazebo/Black</material></gazebo>
  </xacro:macro>

  <xacro:macro name="mount" params="name xyz">
    <link name="${name}"/>
    <joint name="${name}_joint" type="fixed">
      <parent link="base_link"/>
      <child link="${name}"/>
      <origin xyz="${xyz}"/>
    </joint>
  </xacro:macro>

  <xacro:solid name="base_link" kg="30" ixx="0.5" iyy="1.3" izz="1.6">
    <box size="0.7 0.4 0.2"/>
  </xacro:solid>
  <gazebo reference="base_link"><material>Gazebo/Orange</material></gazebo>
  <xacro:wheel name="front_left" x="0.24" side="1"/>
  <xacro:wheel name="front_right" x="0.24" side="-1"/>
  <xacro:wheel name="rear_left" x="-0.24" side="1"/>
  <xacro:wheel name="rear_right" x="-0.24" side="-1"/>

  <gazebo>
    <plugin filename="gz-sim-diff-drive-system" name="gz::sim::systems::DiffDrive">
      <left_joint>front_left_joint</left_joint>
      <left_joint>rear_left_joint</left_joint>
      <right_joint>front_right_joint</right_joint>
      <right_joint>rear_right_joint</right_joint>
      <wheel_separation>${gauge}</wheel_separation>
      <wheel_radius>${radius}</wheel_radius>
      <max_linear_velocity>1.0</max_linear_velocity>
      <topic>cmd_vel</topic>
      <odom_topic>odom</odom_topic>
    </plugin>
    <plugin filename="gz-sim-joint-state-publisher-system" name="gz::sim::systems::JointStatePublisher"/>
  </gazebo>

  <xacro:mount name="imu_link" xyz="0 0 0.1"/>
  <gazebo reference="imu_link">
    <sensor name="imu" type="imu">
      <topic>imu</topic>
      <update_rate>100</update_rate>
    </sensor>
  </gazebo>

  <xacro:mount name="camera_link" xyz="0.35 0 0.15"/>
  <gazebo reference="camera_link">
    <sensor name="camera" type="rgbd_camera">
      <topic>camera</topic>
      <update_rate>15</update_rate>
      <camera>
        <horizontal_fov>1.2</horizontal_fov>
        <image><width>320</width><height>240</height></image>
        <clip><near>0.2</near><far>20</far></clip>
      </camera>
    </sensor>
  </gazebo>

  <xacro:if value="$(arg use_lidar)">
    <xacro:mount name="laser" xyz="0.2 0 0.25"/>
    <gazebo reference="laser">
      <sensor name="laser" type="gpu_lidar">
        <topic>scan</topic>
        <update_rate>10</update_rate>
        <lidar>
          <scan>
            <horizontal><samples>720</samples><min_angle>-2.36</min_angle><max_angle>2.36</max_angle></horizontal>
          </scan>
          <range><min>0.1</min><max>25</max></range>
          <noise><type>gaussian</type><stddev>0.01</stddev></noise>
        </lidar>
      </sensor>
    </gazebo>
  </xacro:if>
</robot>
