# Upland sandy loam.
n: {value: 1.1, basis: published, source: "Wong's tables, second-hand"}
kc_kn: {value: 74.6, basis: published, source: "Wong's tables, second-hand"}
kphi_kn: {value: 2080, basis: published, source: "Wong's tables, second-hand"}
cohesion_kpa: {value: 3.3, basis: published, source: "Wong's tables, second-hand"}
friction_angle_deg: {value: 33.7, basis: published, source: "Wong's tables, second-hand"}
shear_modulus_m: {value: 0.025, basis: estimate, source: typical of loam}
density_kgpm3: {value: 1500, basis: estimate, source: typical of its kind}
colour: [0.25, 0.17, 0.11]
