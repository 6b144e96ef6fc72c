# Grenville loam.
n: {value: 1.01, basis: published, source: "Wong's tables, second-hand"}
kc_kn: {value: 0.06, basis: published, source: "Wong's tables, second-hand"}
kphi_kn: {value: 5880, basis: published, source: "Wong's tables, second-hand"}
cohesion_kpa: {value: 3.1, basis: published, source: "Wong's tables, second-hand"}
friction_angle_deg: {value: 29.8, basis: published, source: "Wong's tables, second-hand"}
shear_modulus_m: {value: 0.025, basis: estimate, source: typical of loam}
density_kgpm3: {value: 1400, basis: estimate, source: typical of its kind}
colour: [0.17, 0.11, 0.07]
