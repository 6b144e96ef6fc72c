rosbag2_bagfile_information:
  version: 8
  storage_identifier: mcap
  duration:
    nanoseconds: 100000000
  starting_time:
    nanoseconds_since_epoch: 0
  message_count: 199
  topics_with_message_count:
  - topic_metadata:
      name: /clock
      type: rosgraph_msgs/msg/Clock
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 100
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_692f7a66e93a3c83e71765d033b60349ba68023a8c689a79e48078bcb5c58564
    message_count: 21
  - topic_metadata:
      name: /tf
      type: tf2_msgs/msg/TFMessage
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 500
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087
    message_count: 3
  - topic_metadata:
      name: /tf_static
      type: tf2_msgs/msg/TFMessage
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 1
          reliability: 1
          durability: 1
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087
    message_count: 1
  - topic_metadata:
      name: /diagnostics
      type: diagnostic_msgs/msg/DiagnosticArray
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 100
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e
    message_count: 0
  - topic_metadata:
      name: /scenario/collisions
      type: headland_msgs/msg/Collisions
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 100
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_ab8eb427fd8e8a5bc6c68ca2d13e7ee584479c3b3696b2462231e83c98e8a0bd
    message_count: 0
  - topic_metadata:
      name: /scenario/field
      type: headland_msgs/msg/FieldMap
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 1
          reliability: 1
          durability: 1
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_b66546a715149add3086962e5d0f7ecb259e5d77cf1f4e2f3a46f26530008408
    message_count: 1
  - topic_metadata:
      name: /robot_description
      type: std_msgs/msg/String
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 1
          reliability: 1
          durability: 1
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
    message_count: 1
  - topic_metadata:
      name: /joint_states
      type: sensor_msgs/msg/JointState
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 100
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
    message_count: 10
  - topic_metadata:
      name: /ground_truth/odom
      type: nav_msgs/msg/Odometry
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 100
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_3cc97dc7fb7502f8714462c526d369e35b603cfc34d946e3f2eda2766dfec6e0
    message_count: 10
  - topic_metadata:
      name: /ground_truth/imu
      type: sensor_msgs/msg/Imu
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 100
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_7d9a00ff131080897a5ec7e26e315954b8eae3353c3f995c55faf71574000b5b
    message_count: 10
  - topic_metadata:
      name: /sensors/steering/angle
      type: std_msgs/msg/Float64
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 100
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_705ba9c3d1a09df43737eb67095534de36fd426c0587779bda2bc51fe790182a
    message_count: 10
  - topic_metadata:
      name: /models/joints/steering
      type: sensor_msgs/msg/JointState
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 100
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
    message_count: 10
  - topic_metadata:
      name: /controls/throttle
      type: std_msgs/msg/Float64
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 100
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_705ba9c3d1a09df43737eb67095534de36fd426c0587779bda2bc51fe790182a
    message_count: 20
  - topic_metadata:
      name: /controls/brake
      type: std_msgs/msg/Float64
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 100
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_705ba9c3d1a09df43737eb67095534de36fd426c0587779bda2bc51fe790182a
    message_count: 20
  - topic_metadata:
      name: /controls/steering
      type: std_msgs/msg/Float64
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 100
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_705ba9c3d1a09df43737eb67095534de36fd426c0587779bda2bc51fe790182a
    message_count: 20
  - topic_metadata:
      name: /terrain/contacts
      type: headland_msgs/msg/TerrainContacts
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 100
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_a883d5371585ec0b641305786c1c1bb3b25d4c42ddc4b2a9ba2e702f0f55c35a
    message_count: 10
  - topic_metadata:
      name: /battery_state
      type: sensor_msgs/msg/BatteryState
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 100
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_4bee5dfce981c98faa6828b868307a0a73f992ed0789f374ee96c8f840e69741
    message_count: 1
  - topic_metadata:
      name: /sensors/energy
      type: headland_msgs/msg/Energy
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 100
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_9395571e1d8dcf087a200746616187703a0b559d7991e056e177a7cc323da82a
    message_count: 1
  - topic_metadata:
      name: /controls/command
      type: headland_msgs/msg/DriveCommand
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 100
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_c5b89eab77fbd9569c4973c09d1feb191a4c81a1763ec35b720941adbc2fde87
    message_count: 10
  - topic_metadata:
      name: /scenario/clearance
      type: std_msgs/msg/Float64
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 100
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_705ba9c3d1a09df43737eb67095534de36fd426c0587779bda2bc51fe790182a
    message_count: 2
  - topic_metadata:
      name: /imu/data
      type: sensor_msgs/msg/Imu
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 100
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_7d9a00ff131080897a5ec7e26e315954b8eae3353c3f995c55faf71574000b5b
    message_count: 10
  - topic_metadata:
      name: /gps/fix
      type: sensor_msgs/msg/NavSatFix
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 100
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_62223ab3fe210a15976021da7afddc9e200dc9ec75231c1b6a557fc598a65404
    message_count: 1
  - topic_metadata:
      name: /gps/vel
      type: geometry_msgs/msg/TwistStamped
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 100
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_5f0fcd4f81d5d06ad9b4c4c63e3ea51b82d6ae4d0558f1d475229b1121db6f64
    message_count: 1
  - topic_metadata:
      name: /odom
      type: nav_msgs/msg/Odometry
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 100
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_3cc97dc7fb7502f8714462c526d369e35b603cfc34d946e3f2eda2766dfec6e0
    message_count: 10
  - topic_metadata:
      name: /robot_joint_states
      type: sensor_msgs/msg/JointState
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 100
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
    message_count: 10
  - topic_metadata:
      name: /velodyne_points
      type: sensor_msgs/msg/PointCloud2
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 5
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_9198cabf7da3796ae6fe19c4cb3bdd3525492988c70522628af5daa124bae2b5
    message_count: 1
  - topic_metadata:
      name: /scan
      type: sensor_msgs/msg/LaserScan
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 100
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_64c191398013af96509d518dac71d5164f9382553fce5c1f8cca5be7924bd828
    message_count: 1
  - topic_metadata:
      name: /camera/camera/color/image_raw
      type: sensor_msgs/msg/Image
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 5
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47
    message_count: 1
  - topic_metadata:
      name: /camera/camera/color/camera_info
      type: sensor_msgs/msg/CameraInfo
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 100
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_b3dfd68ff46c9d56c80fd3bd4ed22c7a4ddce8c8348f2f59c299e73118e7e275
    message_count: 1
  - topic_metadata:
      name: /camera/camera/depth/image_rect_raw
      type: sensor_msgs/msg/Image
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 5
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47
    message_count: 1
  - topic_metadata:
      name: /camera/camera/depth/camera_info
      type: sensor_msgs/msg/CameraInfo
      serialization_format: cdr
      offered_qos_profiles: |
        - history: 1
          depth: 100
          reliability: 1
          durability: 2
          deadline:
            sec: 9223372036
            nsec: 854775807
          lifespan:
            sec: 9223372036
            nsec: 854775807
          liveliness: 1
          liveliness_lease_duration:
            sec: 9223372036
            nsec: 854775807
          avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_b3dfd68ff46c9d56c80fd3bd4ed22c7a4ddce8c8348f2f59c299e73118e7e275
    message_count: 1
  compression_format: ""
  compression_mode: ""
  relative_file_paths:
  - bag_0.mcap
  files:
  - path: bag_0.mcap
    starting_time:
      nanoseconds_since_epoch: 0
    duration:
      nanoseconds: 100000000
    message_count: 199
  custom_data:
    headland_version: "0.1.0"
    overrides: duration_s=0.1
    scenario: scenario_1.yaml
    scenario_yaml: |
      seed: 3
      duration_s: 1
      step_s: 0.002
      topics: drivers
      rates: {transforms: 20, image: 10}
      world:
        terrain: {soil: dry_sand, slope_deg: 2}
        objects: [{box_m: [0.2, 4, 1], pose: {x_m: 3}}]
      robots:
        - {model: robot_1.yaml, name: old, payload_kg: 5, commands: [{speed_mps: 0.4}]}
      faults:
        - {at_s: 0.4, for_s: 0.3, sensor: camera, kind: delay, delay_s: 0.2}
    seed: "3"
  ros_distro: jazzy
