# An hour on fresh ground all the way: 1.8 km round a wide curve.
duration_s: 3600
world:
  terrain: {size_m: [1000, 1000], soil: sandy_loam}
robots:
  - model: polibot
    pose: {x_m: 0, y_m: -450, yaw_deg: 0}
    commands:
      - {at_s: 0, speed_mps: 0.5, yaw_rate_radps: 0.003}
