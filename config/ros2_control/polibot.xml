<!-- Added to urdf/polibot.urdf by ros2_control.launch.py. -->
<ros2_control name="polibot" type="system">
  <hardware>
    <plugin>joint_state_topic_hardware_interface/JointStateTopicSystem</plugin>
    <param name="joint_commands_topic">/robot_joint_commands</param>
    <param name="joint_states_topic">/robot_joint_states</param>
    <!-- Send every command, also one that is already met: silence stops the robot. -->
    <param name="trigger_joint_command_threshold">-1</param>
  </hardware>
  <joint name="left_sprocket_joint">
    <command_interface name="velocity"/>
    <state_interface name="position"/>
    <state_interface name="velocity"/>
  </joint>
  <joint name="right_sprocket_joint">
    <command_interface name="velocity"/>
    <state_interface name="position"/>
    <state_interface name="velocity"/>
  </joint>
</ros2_control>
