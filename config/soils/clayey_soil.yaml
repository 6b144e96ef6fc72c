# Clayey soil.
n: {value: 0.5, basis: published, source: "Wong's tables, second-hand"}
kc_kn: {value: 13.19, basis: published, source: "Wong's tables, second-hand"}
kphi_kn: {value: 692.15, basis: published, source: "Wong's tables, second-hand"}
cohesion_kpa: {value: 4.14, basis: published, source: "Wong's tables, second-hand"}
friction_angle_deg: {value: 13, basis: published, source: "Wong's tables, second-hand"}
shear_modulus_m: {value: 0.006, basis: estimate, source: typical of clay}
density_kgpm3: {value: 1700, basis: estimate, source: typical of its kind}
colour: [0.15, 0.09, 0.055]
