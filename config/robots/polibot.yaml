# Polibot: two rubber tracks on an articulated suspension.
# "Rana 2024" is Rana et al., IEEE Access 12, 2024, doi:10.1109/ACCESS.2024.3509226.
urdf: ../../urdf/polibot.urdf

drive:
  kind: skid_steer
  max_speed_mps: {value: 0.63, basis: derived, source: 80 rpm on the sprocket}
  max_yaw_rate_radps: {value: 1.2, basis: estimate, source: two thirds of a pivot at full speed}
  brake_torque_nm: {value: 50, basis: estimate, source: holds the full payload on 40°}
  motor:
    peak_torque_nm: {value: 35, basis: published, source: Rana 2024}
    rated_speed_radps: {value: 8.378, basis: published, source: "Rana 2024, 80 rpm"}
    no_load_speed_radps: {value: 10.05, basis: estimate, source: 1.2 times the rated speed}
    gear_efficiency: {value: 0.838, basis: derived, source: 35 N m at 80 rpm from 350 W}
    gear_ratio: {value: 30, basis: published, source: Rana 2024}
    rotor_inertia_kgm2: {value: 2.5e-4, basis: estimate, source: a 350 W brushed motor}
  tracks:
    - &track
      name: left
      sprocket: left_sprocket
      rollers: # along the ground, from the front
        - {link: left_idler, radius_m: &idler {value: 0.072, basis: estimate, source: no dimension is published}}
        - {link: left_front_wheel, radius_m: &road_wheel {value: 0.062, basis: estimate, source: no dimension is published}}
        - {link: left_middle_front_wheel, radius_m: *road_wheel}
        - {link: left_middle_rear_wheel, radius_m: *road_wheel}
        - {link: left_rear_wheel, radius_m: *road_wheel}
      top_rollers: # over the top, from the rear
        - {link: left_sprocket, radius_m: &sprocket {value: 0.081, basis: derived, source: the pitch radius and half the belt}}
      sprocket_radius_m: {value: 0.075, basis: estimate, source: lets 35 N m climb the published 40°}
      width_m: {value: 0.12, basis: estimate, source: no dimension is published}
      grouser_height_m: {value: 0.01, basis: estimate, source: a small rubber track}
      belt_mass_kg: {value: 5, basis: estimate, source: 56 rubber elements}
      tension_n: {value: 300, basis: estimate, source: a quarter of the robot's weight}
      stiffness_npm: {value: 2.0e+5, basis: estimate, source: a corded rubber belt}
    - <<: *track
      name: right
      sprocket: right_sprocket
      rollers:
        - {link: right_idler, radius_m: *idler}
        - {link: right_front_wheel, radius_m: *road_wheel}
        - {link: right_middle_front_wheel, radius_m: *road_wheel}
        - {link: right_middle_rear_wheel, radius_m: *road_wheel}
        - {link: right_rear_wheel, radius_m: *road_wheel}
      top_rollers:
        - {link: right_sprocket, radius_m: *sprocket}

# A spring's stretch is the sum of its joints' positions, each times the number beside it.
springs:
  - &front_spring
    joints: {left_front_arm_joint: &lever {value: 0.1, basis: estimate, source: the arm's reach}}
    stiffness_npm: &arm_rate {value: 10000, basis: estimate, source: a 4 Hz bounce}
    damping_nspm: &arm_damping {value: 150, basis: estimate, source: 0.3 of critical with the joint's own}
    preload_n: {value: 516.9, basis: derived, source: balances weight and belt tension at zero}
  - {<<: *front_spring, joints: {right_front_arm_joint: *lever}}
  # The middle arms are sprung against each other: lifting one presses the other down.
  - &middle_spring
    joints: {left_middle_front_arm_joint: *lever, left_middle_rear_arm_joint: *lever}
    stiffness_npm: {value: 5000, basis: estimate, source: the other arms' rate for each wheel}
    damping_nspm: {value: 75, basis: estimate, source: the other arms' damping for each wheel}
    preload_n: {value: 192.6, basis: derived, source: balances weight at zero}
  - {<<: *middle_spring, joints: {right_middle_front_arm_joint: *lever, right_middle_rear_arm_joint: *lever}}
  - &rear_spring
    joints: {left_rear_arm_joint: *lever}
    stiffness_npm: *arm_rate
    damping_nspm: *arm_damping
    preload_n: {value: 216.5, basis: derived, source: balances weight and belt tension at zero}
  - {<<: *rear_spring, joints: {right_rear_arm_joint: *lever}}
  - &tensioner
    joints: {left_tensioner_joint: &inward {value: -1, basis: derived, source: the belt pushes the idler back}}
    stiffness_npm: {value: 10000, basis: estimate, source: a coil spring with 40 mm of travel}
    damping_nspm: {value: 100, basis: estimate, source: 0.5 of critical}
    preload_n: {value: 534.8, basis: derived, source: balances belt tension at zero}
  - {<<: *tensioner, joints: {right_tensioner_joint: *inward}}

max_payload_kg: {value: 50, basis: published, source: Rana 2024}

battery:
  chemistry: lithium_polymer # Rana 2024
  capacity_ah: {value: 30, basis: published, source: Rana 2024}
  nominal_voltage_v: {value: 24, basis: published, source: Rana 2024}
  resistance_ohm: {value: 0.015, basis: estimate, source: 2 mΩ a cell}
  electronics_w: {value: 80, basis: estimate, source: a computer and the sensors}
  charge: {value: 1, basis: estimate, source: starts full}

controllers:
  speed:
    gains:
      proportional: {value: 1.0, basis: estimate, source: tuned on this model}
      integral: {value: 9, basis: estimate, source: tuned on this model}
  steering:
    gains:
      proportional: {value: 0.4, basis: estimate, source: tuned on this model}
      integral: {value: 3.5, basis: estimate, source: tuned on this model}

sensors:
  imu: {preset: mti300, frame: imu_link}
  gnss: {preset: zed_f9p, frame: gps_link}
  wheel_odometry: {preset: wheel_encoders}
  lidar: {preset: vlp16, frame: velodyne}
  camera: {preset: d435, frame: camera_link}
