# The dry sand of Catherine Pavlov's wheel tests at Carnegie Mellon University. Nothing here is fitted to a wheel.
n: {value: 1.21, basis: fitted, source: her 18 plate tests}
kc_kn: {value: 0, basis: estimate, source: it has no cohesion}
kphi_kn: {value: 2700, basis: fitted, source: her 18 plate tests}
cohesion_kpa: {value: 0, basis: estimate, source: it is dry}
friction_angle_deg: {value: 29, basis: published, source: its angle of repose}
shear_modulus_m: {value: 0.01, basis: estimate, source: typical of sand}
density_kgpm3: {value: 1330, basis: published, source: Pavlov}
colour: [0.55, 0.46, 0.32]
