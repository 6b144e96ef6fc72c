# The steepest slope that Polibot can climb, when its soil and payload are uncertain.
scenario: flat
set:
  duration_s: 8
  # The published sandy loam. The spreads are estimates of how one field differs from another.
  world.terrain.soil:
    base: sandy_loam
    friction_angle_deg: {value: 29, basis: published, sd: 3}
    cohesion_kpa: {value: 1.72, basis: published, sd: 0.4}
    shear_modulus_m: {value: 0.025, basis: estimate, sd: 0.005}
  robots.0.commands: [{at_s: 0, speed_mps: 0.3}]

samples: 30
grid:
  world.terrain.slope_deg: {from: 15, to: 37.5, step: 2.5}
vary:
  world.terrain.soil.*: sd
  world.terrain.soil.kphi_kn: {log_normal: {factor: 1.4}}
  robots.0.payload_kg: {uniform: [0, 50]}

# It climbs if it covers half of the 2.4 m that it is told to.
require: [advance_m > 1.2]
limit: world.terrain.slope_deg
