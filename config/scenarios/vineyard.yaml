# Polibot drives from the headland down the first alley, and stops.
world: vineyard
robots:
  - model: polibot
    commands:
      - {at_s: 1, speed_mps: 0.5}
      - {at_s: 50, speed_mps: 0}
