commands:
  run: --bag --duration --json --paused --resume --seed --set --snapshot --threads --view
  report: --json --output --require --robot --topic
  export: --at --end --output --start --topic
  repair: --output
  sweep: --jobs --json --output --run --shard
  check: --arg --expand --json --package-path --preview --set
  mesh: --json --max-range --min-range --output --spacing --topic
  serve: --allow-read --allow-write --listen --seed --set --token-file
  calibrate: --fidelity --fit --input --json --limit --output --soil --topic --world
  map: --max-height --min-height --output --resolution --seed --set
  schema: ''
  completions: ''
parameters: [clock, commands.timeout, commands.twist, controllers.speed.gains.derivative, controllers.speed.gains.integral,
  controllers.speed.gains.proportional, controllers.speed.limit.integral.enabled, controllers.speed.limit.integral.magnitude,
  controllers.speed.setpoint.ramp.enabled, controllers.speed.setpoint.ramp.magnitude, controllers.steering.gains.derivative,
  controllers.steering.gains.integral, controllers.steering.gains.proportional, controllers.steering.limit.integral.enabled,
  controllers.steering.limit.integral.magnitude, controllers.steering.setpoint.ramp.enabled,
  controllers.steering.setpoint.ramp.magnitude, frames.map, frames.odom, frames.world, joystick.axis_angular,
  joystick.axis_linear, joystick.enable_button, joystick.enabled, joystick.scale_angular, joystick.scale_linear,
  lockstep.enabled, lockstep.rate, lockstep.timeout, obstacles.message, publish.joint_states,
  publish.odom, publish.robot_description, rates.clock, rates.controllers, rates.gnss, rates.image,
  rates.imu, rates.odometry, rates.pointcloud, rates.simulation, rates.transforms, record, seed,
  set, start_paused, threads, topics, transforms.links, transforms.map_to_odom, transforms.odom_to_base,
  use_sim_time, view, view_port]
native_node: [options]
cosim_node: [server, token_file]
services: [delete_entity, describe_parameters, get_available_worlds, get_current_world, get_entities,
  get_entities_states, get_entity_bounds, get_entity_info, get_entity_state, get_named_pose_bounds,
  get_named_poses, get_parameter_types, get_parameters, get_provenance, get_simulation_state,
  get_simulator_features, get_spawnables, inject_fault, list_parameters, load_snapshot, load_world,
  reset_simulation, save_snapshot, set_entity_info, set_entity_state, set_parameters, set_parameters_atomically,
  set_sensor_source, set_simulation_state, spawn_entities, spawn_entity, step_simulation, unload_world]
topics: [/clock, /cmd_vel, /controls/brake, /controls/command, /controls/drive, /controls/joints,
  /controls/steering, /controls/throttle, /diagnostics, /joint_states, /joystick/state, /models/joints/steering,
  /parameter_events, /robot_description, /scenario/clearance, /scenario/collisions, /scenario/field,
  /sensors/battery, /sensors/camera/depth/image/camera_info, /sensors/camera/depth/image/info,
  /sensors/camera/depth/image/raw, /sensors/camera/mono/image/camera_info, /sensors/camera/mono/image/info,
  /sensors/camera/mono/image/raw, /sensors/energy, /sensors/gnss/fix, /sensors/gnss/velocity,
  /sensors/imu/data, /sensors/inertial_navigation_system/imu, /sensors/inertial_navigation_system/odometry,
  /sensors/joints, /sensors/lidar/points, /sensors/lidar/scan, /sensors/steering/angle, /sensors/wheels/odometry,
  /terrain/contacts, /tf, /tf_static]
