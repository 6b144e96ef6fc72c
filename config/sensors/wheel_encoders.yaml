# Incremental encoders on the motors, and dead reckoning from them.
kind: wheel_odometry
counts_per_turn: {value: 60000, basis: estimate, source: "500 lines in quadrature, ahead of a 30:1 gearbox"}
scale_sd: {value: 0.002, basis: estimate, source: a carefully measured radius and gauge}

# These set the covariances alone. Slip itself comes from the physics.
speed_sd_mps: {value: 0.01, basis: estimate, source: counting and vibration}
yaw_rate_sd_radps: {value: 0.02, basis: estimate, source: counting and vibration}
position_sd_m: {value: 0.01, basis: estimate, source: keeps a filter from trusting the start entirely}
yaw_sd_rad: {value: 0.01, basis: estimate, source: keeps a filter from trusting the start entirely}
slip_sd: {value: 0.05, basis: estimate, source: firm soil and gentle slopes}
turn_slip_sd: {value: 0.3, basis: estimate, source: skid steering turns less than its wheels imply}
veer_sd_radpm: {value: 0.01, basis: estimate, source: uneven ground under the two sides}
