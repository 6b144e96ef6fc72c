# Two filters and navsat_transform. Each robot's file adds which wheel speeds to trust.
# A *_config lists: x y z, roll pitch yaw, their six rates, and three accelerations.

# Smooth but drifting: odom -> base_link, from the wheels and the gyroscope.
ekf_local:
  ros__parameters:
    frequency: 30.0
    two_d_mode: true
    publish_tf: true
    map_frame: map
    odom_frame: odom
    base_link_frame: base_link
    world_frame: odom
    odom0: odom
    imu0: imu/data
    imu0_config: [false, false, false,  false, false, false,
                  false, false, false,  false, false, true,  false, false, false]

# Drift-free: map -> odom, adding the IMU's heading and the position from GNSS.
ekf_global:
  ros__parameters:
    frequency: 30.0
    two_d_mode: true
    publish_tf: true
    map_frame: map
    odom_frame: odom
    base_link_frame: base_link
    world_frame: map
    odom0: odom
    odom1: odometry/gps
    odom1_config: [true, true, false,  false, false, false,
                   false, false, false,  false, false, false,  false, false, false]
    imu0: imu/data
    imu0_config: [false, false, false,  false, false, true,
                  false, false, false,  false, false, true,  false, false, false]

navsat_transform:
  ros__parameters:
    frequency: 30.0
    # The IMU reads 0 facing east.
    yaw_offset: 0.0
    magnetic_declination_radians: 0.0
    zero_altitude: true
    # East-north-up at the datum, as the simulator's world is; UTM's grid is turned and scaled.
    use_local_cartesian: true
    wait_for_datum: true
    # Latitude, longitude and heading of the default world. The launch file gives the scenario's.
    datum: [40.05999619, 18.34581509, 0.0]
