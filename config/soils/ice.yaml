# Bare ice.
friction: {value: 0.1, basis: published, source: "Wong's table of adhesion, as recalled"}
colour: [0.55, 0.62, 0.68]
