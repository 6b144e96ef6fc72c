# Lunar regolith.
n: {value: 1.0, basis: published, source: "Lunar Sourcebook, second-hand"}
kc_kn: {value: 1.4, basis: published, source: "Lunar Sourcebook, second-hand"}
kphi_kn: {value: 820, basis: published, source: "Lunar Sourcebook, second-hand"}
cohesion_kpa: {value: 0.17, basis: published, source: "Lunar Sourcebook, second-hand"}
friction_angle_deg: {value: 35, basis: published, source: "Lunar Sourcebook, second-hand"}
shear_modulus_m: {value: 0.0178, basis: published, source: "Lunar Sourcebook, second-hand"}
density_kgpm3: {value: 1500, basis: estimate, source: typical of its kind}
gravity_mps2: {value: 1.62, basis: published, source: its figures are from the Moon}
colour: [0.14, 0.135, 0.13]
