# 1,000 runs of 20 s down a vineyard's alley: every joint, on soil, without lidar or cameras.
scenario: drive.yaml
set:
  duration_s: 20
  world.terrain.soil: sandy_loam
  robots.0.fidelity: full
  robots.0.sensors: {lidar: {enabled: false}, camera: {enabled: false}}
samples: 1000
vary:
  world.terrain.soil.friction_angle_deg: {normal: {sd: 3}}
  world.terrain.soil.kphi_kn: {log_normal: {factor: 1.4}}
  robots.0.payload_kg: {uniform: [0, 50]}
