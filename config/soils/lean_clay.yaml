# Lean clay.
n: {value: 0.2, basis: published, source: "Wong's tables, second-hand"}
kc_kn: {value: 16.43, basis: published, source: "Wong's tables, second-hand"}
kphi_kn: {value: 1724.69, basis: published, source: "Wong's tables, second-hand"}
cohesion_kpa: {value: 68.95, basis: published, source: "Wong's tables, second-hand"}
friction_angle_deg: {value: 20, basis: published, source: "Wong's tables, second-hand"}
shear_modulus_m: {value: 0.006, basis: estimate, source: typical of clay}
density_kgpm3: {value: 1800, basis: estimate, source: typical of its kind}
colour: [0.29, 0.19, 0.12]
