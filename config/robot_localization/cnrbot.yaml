# Steered wheels slip little in a turn, so their yaw rate is used too.
ekf_local:
  ros__parameters:
    odom0_config: [false, false, false,  false, false, false,
                   true, true, false,  false, false, true,  false, false, false]
ekf_global:
  ros__parameters:
    odom0_config: [false, false, false,  false, false, false,
                   true, true, false,  false, false, true,  false, false, false]
