# Two filters and navsat_transform. The launch file adds the robot's frames, topics and datum.
# A *_config lists: x y z, roll pitch yaw, their six rates, and three accelerations.
# Neither filter takes the wheels' yaw rate, which is far off on a robot that skids.

# Smooth but drifting: odom -> base, from the wheels and the gyroscope.
ekf_local:
  ros__parameters:
    frequency: 30.0
    two_d_mode: true
    odom0_config: [false, false, false,  false, false, false,
                   true, true, false,  false, false, false,  false, false, false]
    odom0_queue_size: 10
    imu0_config: [false, false, false,  false, false, false,
                  false, false, false,  false, false, true,  false, false, false]
    imu0_queue_size: 10
    # The filter's own default. Unless it is stated, the service `reset` makes it zero.
    process_noise_covariance: [0.05, 0.05, 0.06,  0.03, 0.03, 0.06,
                               0.025, 0.025, 0.04,  0.01, 0.01, 0.02,  0.01, 0.01, 0.015]
    initial_estimate_covariance: [1.0e-6, 1.0e-6, 1.0e-6,  1.0e-6, 1.0e-6, 1.0e-6,
                                  0.1, 0.1, 0.1,  0.1, 0.1, 0.1,  0.01, 0.01, 0.01]

# Drift-free: map -> odom, adding the IMU's attitude and the position from GNSS. It has to follow
# roll and pitch: on a slope, the antenna is not above the base.
ekf_global:
  ros__parameters:
    frequency: 30.0
    # Across a slope the robot slides, and its wheels do not know. So the sideways speed is left
    # to the fixes, and holds through a dropout.
    odom0_config: [false, false, false,  false, false, false,
                   true, false, true,  false, false, false,  false, false, false]
    odom0_queue_size: 10
    odom1: odometry/gps
    odom1_config: [true, true, true,  false, false, false,
                   false, false, false,  false, false, false,  false, false, false]
    imu0_config: [false, false, false,  true, true, true,
                  false, false, false,  true, true, true,  false, false, false]
    imu0_queue_size: 10
    process_noise_covariance: [0.001, 0.001, 0.06,  0.03, 0.03, 0.06,
                               0.025, 0.0005, 0.04,  0.01, 0.01, 0.02,  0.01, 1.0e-9, 0.015]
    # The robot may start anywhere, at any altitude.
    initial_estimate_covariance: [1.0e+6, 1.0e+6, 1.0e+6,  1.0, 1.0, 10.0,
                                  0.1, 0.001, 0.1,  0.1, 0.1, 0.1,  0.01, 1.0e-9, 0.01]

navsat_transform:
  ros__parameters:
    frequency: 30.0
    # The IMU reads 0 facing east.
    yaw_offset: 0.0
    magnetic_declination_radians: 0.0
    # Version 3.6 aborts with true. It turns UTM's grid to true north, and leaves its scale.
    use_local_cartesian: false
    wait_for_datum: true
