# Tracks skid in every turn, so the yaw rate that the encoders imply is left out.
ekf_local:
  ros__parameters:
    odom0_config: [false, false, false,  false, false, false,
                   true, true, false,  false, false, false,  false, false, false]
ekf_global:
  ros__parameters:
    odom0_config: [false, false, false,  false, false, false,
                   true, true, false,  false, false, false,  false, false, false]
