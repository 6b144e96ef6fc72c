# Level, hard, empty ground.
terrain: {size_m: [100, 100], soil: rigid}
