# The launch files against Nav2, robot_localization and ros2_control from Jazzy's Debian packages.
name: Real stacks

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  jazzy:
    runs-on: ubuntu-24.04
    container:
      image: ros:jazzy-ros-base
      # Each of Headland's nodes takes up to 32 MB there.
      options: --shm-size=1g
    strategy:
      fail-fast: false
      matrix:
        middleware: [rmw_fastrtps_cpp, rmw_cyclonedds_cpp]
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    env:
      # A test whose stack is missing fails, and is not skipped.
      HEADLAND_REQUIRE_STACKS: "1"
      RMW_IMPLEMENTATION: ${{ matrix.middleware }}
    steps:
      - uses: actions/checkout@v4
      - name: Install the stacks
        run: |
          apt-get update
          apt-get upgrade -y
          apt-get install -y --no-install-recommends curl python3-venv \
            ros-jazzy-rmw-cyclonedds-cpp ros-jazzy-ackermann-msgs ros-jazzy-simulation-interfaces \
            ros-jazzy-navigation2 ros-jazzy-robot-localization ros-jazzy-slam-toolbox \
            ros-jazzy-controller-manager ros-jazzy-diff-drive-controller \
            ros-jazzy-forward-command-controller ros-jazzy-joint-state-topic-hardware-interface
      - uses: dtolnay/rust-toolchain@stable
      - name: Test
        env:
          # These tests open no page, so the scripts need not install a browser.
          CHROMIUM: /bin/false
        run: |
          source /opt/ros/jazzy/setup.bash
          scripts/test tests/test_real_stacks.py -rP --junit-xml=stacks.xml
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: stacks-${{ matrix.middleware }}
          path: stacks.xml
