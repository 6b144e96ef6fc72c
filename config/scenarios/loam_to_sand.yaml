# CNRbot drives from loam into sand, 4 m ahead, for a twin to follow.
world:
  terrain:
    soil: sandy_loam
    patches:
      - {soil: dry_sand, polygon_m: [[0, -50], [50, -50], [50, 50], [0, 50]]}
robots:
  - model: cnrbot
    pose: {x_m: -4}
    sensors: {lidar: {enabled: false}, camera: {enabled: false}}
    commands:
      - {at_s: 2, speed_mps: 0.8}
      - {at_s: 40, speed_mps: 0}
