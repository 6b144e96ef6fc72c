# CNRbot: four driven and steered wheels on two rockers.
# "Rana 2024" is Rana et al., IEEE Access 12, 2024, doi:10.1109/ACCESS.2024.3509226.
urdf: ../../urdf/cnrbot.urdf

drive:
  kind: four_wheel_steering # or ackermann, to steer the front wheels alone
  # Each wheel's size is that of its collision cylinder, and its steering joint the one above it.
  wheels: [front_left_wheel, front_right_wheel, rear_left_wheel, rear_right_wheel]
  tyre:
    pressure_kpa: {value: 140, basis: estimate, source: the usual 20 psi of a 10-inch off-road tyre}
    construction: bias
  grouser_height_m: {value: 0.006, basis: estimate, source: a lugged 10-inch tyre}
  max_speed_mps: {value: 1.06, basis: derived, source: 80 rpm on 10-inch wheels}
  max_yaw_rate_radps: {value: 1.5, basis: estimate, source: three quarters of a spin at full speed}
  max_steering_angle_rad: {value: 0.6, basis: estimate, source: keeps the turning centre outside the wheels}
  brake_torque_nm: {value: 60, basis: estimate, source: holds the full payload on 40°}
  motor:
    peak_torque_nm: {value: 50, basis: published, source: Rana 2024}
    rated_speed_radps: {value: 7.96, basis: derived, source: "on the line through the no-load speed and Rana 2024's 40 N m at 80 rpm"}
    no_load_speed_radps: {value: 10.05, basis: estimate, source: 1.2 times 80 rpm}
    gear_efficiency: {value: 0.92, basis: estimate, source: one planetary stage}
    gear_ratio: {value: 4, basis: published, source: Rana 2024}
    rotor_inertia_kgm2: {value: 0.003, basis: estimate, source: a brushless hub motor}
  steering_motor:
    peak_torque_nm: {value: 40, basis: estimate, source: turns a loaded wheel in a rut}
    rated_speed_radps: {value: 2, basis: estimate, source: a quarter turn in under a second}
    no_load_speed_radps: {value: 3, basis: estimate, source: 1.5 times the rated speed}
    gear_efficiency: {value: 0.75, basis: estimate, source: three planetary stages}
    gear_ratio: {value: 100, basis: estimate, source: a 3000 rpm motor}
    rotor_inertia_kgm2: {value: 2.0e-5, basis: estimate, source: a 100 W motor}

max_payload_kg: {value: 100, basis: published, source: Rana 2024}

battery:
  chemistry: lead_acid # Rana 2024
  capacity_ah: {value: 100, basis: derived, source: "Rana 2024's two AGM batteries of 2,400 W, read as W h at 24 V"}
  nominal_voltage_v: {value: 24, basis: estimate, source: two 12 V batteries in series}
  resistance_ohm: {value: 0.012, basis: estimate, source: 100 Ah AGM}
  electronics_w: {value: 70, basis: estimate, source: a computer and the sensors}
  charge: {value: 1, basis: estimate, source: starts full}

controllers:
  speed:
    gains:
      proportional: {value: 0.6, basis: estimate, source: tuned on this model}
      integral: {value: 5.5, basis: estimate, source: tuned on this model}
  steering:
    gains:
      proportional: {value: 8, basis: estimate, source: tuned on this model}
      integral: {value: 4, basis: estimate, source: tuned on this model}
    limit:
      integral:
        magnitude: {value: 0.1, basis: estimate, source: enough for the gears' friction}

sensors:
  imu: {preset: mti300, frame: imu_link}
  gnss: {preset: zed_f9p, frame: gps_link}
  wheel_odometry: {preset: wheel_encoders}
  lidar: {preset: vlp16, frame: velodyne, enabled: false} # the real robot has none
  camera: {preset: d435, frame: camera_link}
