# The ROS package `headland`: cargo builds the programs, and CMake installs them.
cmake_minimum_required(VERSION 3.16)
project(headland NONE)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin")
if(NOT CARGO)
  message(FATAL_ERROR "cargo is not on the PATH; install Rust from https://rustup.rs")
endif()

if(DEFINED ENV{CARGO_TARGET_DIR})
  set(default_target "$ENV{CARGO_TARGET_DIR}")
else()
  set(default_target "${CMAKE_BINARY_DIR}/target")
endif()
set(CARGO_TARGET_DIR "${default_target}" CACHE PATH "Where cargo builds")
get_filename_component(root "${CMAKE_CURRENT_SOURCE_DIR}/.." REALPATH)
set(cargo_options --release --locked --target-dir "${CARGO_TARGET_DIR}")

# r2r generates code from the installed messages, but does not notice when they change.
file(GLOB definitions CONFIGURE_DEPENDS "${root}/msgs/*/*")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${definitions})
foreach(definition IN LISTS definitions)
  file(SHA1 "${definition}" hash)
  string(APPEND hashes "${hash}")
endforeach()
set(stamp "${CARGO_TARGET_DIR}/headland_msgs.stamp")
if(EXISTS "${stamp}")
  file(READ "${stamp}" built_with)
  if(NOT built_with STREQUAL hashes)
    execute_process(
      COMMAND "${CARGO}" clean ${cargo_options} -p r2r -p r2r_msg_gen
      WORKING_DIRECTORY "${root}"
    )
  endif()
endif()
file(WRITE "${stamp}" "${hashes}")

file(GLOB nodes CONFIGURE_DEPENDS src/bin/*.rs)
set(programs --bin headland)
foreach(source IN LISTS nodes)
  get_filename_component(node "${source}" NAME_WE)
  list(APPEND programs --bin "${node}")
  install(PROGRAMS "${CARGO_TARGET_DIR}/release/${node}" DESTINATION lib/${PROJECT_NAME})
endforeach()

# HEADLAND_CARGO_FLAGS is read at each build.
add_custom_target(programs ALL
  COMMAND "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS sh -c [[exec "$@" $HEADLAND_CARGO_FLAGS]] sh
    "${CARGO}" build ${cargo_options} --workspace ${programs}
  WORKING_DIRECTORY "${root}"
  VERBATIM
)

install(PROGRAMS "${CARGO_TARGET_DIR}/release/headland" DESTINATION bin)
install(
  DIRECTORY "${root}/config" "${root}/launch" "${root}/urdf" "${root}/worlds"
  DESTINATION share/${PROJECT_NAME}
  PATTERN __pycache__ EXCLUDE
  PATTERN headland_launch EXCLUDE
)
ament_python_install_package(headland_launch PACKAGE_DIR "${root}/launch/headland_launch" SKIP_COMPILE)

ament_package()
