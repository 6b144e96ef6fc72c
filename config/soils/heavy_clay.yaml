# Heavy clay.
n: {value: 0.13, basis: published, source: "Wong's tables, second-hand"}
kc_kn: {value: 12.7, basis: published, source: "Wong's tables, second-hand"}
kphi_kn: {value: 1555.95, basis: published, source: "Wong's tables, second-hand"}
cohesion_kpa: {value: 68.95, basis: published, source: "Wong's tables, second-hand"}
friction_angle_deg: {value: 34, basis: published, source: "Wong's tables, second-hand"}
shear_modulus_m: {value: 0.006, basis: estimate, source: typical of clay}
density_kgpm3: {value: 1850, basis: estimate, source: typical of its kind}
colour: [0.23, 0.12, 0.07]
