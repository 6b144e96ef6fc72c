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
