"""What the benchmarks share, and the workloads of the other simulators."""
