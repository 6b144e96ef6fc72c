# Sandy loam.
n: {value: 0.7, basis: published, source: "Wong's tables, second-hand"}
kc_kn: {value: 5.27, basis: published, source: "Wong's tables, second-hand"}
kphi_kn: {value: 1515.04, basis: published, source: "Wong's tables, second-hand"}
cohesion_kpa: {value: 1.72, basis: published, source: "Wong's tables, second-hand"}
friction_angle_deg: {value: 29, basis: published, source: "Wong's tables, second-hand"}
shear_modulus_m: {value: 0.025, basis: estimate, source: typical of loam}
density_kgpm3: {value: 1450, basis: estimate, source: typical of its kind}
colour: [0.27, 0.17, 0.1]
