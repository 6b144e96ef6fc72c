# Three robots in three alleys. Each has its own topics under its name, such as /scout/cmd_vel.
world: vineyard
robots:
  - {model: polibot, name: scout}
  - {model: cnrbot, name: sprayer, fidelity: rigid}
  - model: cnrbot
    name: carrier
    fidelity: kinematic
    sensors: {camera: {enabled: false}}
