//! The node that turns a lidar's returns into a scan of obstacles.

fn main() -> std::process::ExitCode {
    headland_nodes::ground_filter()
}
