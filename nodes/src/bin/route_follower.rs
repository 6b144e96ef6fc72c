//! The node that drives a route, or covers a field.

fn main() -> std::process::ExitCode {
    headland_nodes::route_follower()
}
