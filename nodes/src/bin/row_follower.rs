fn main() -> std::process::ExitCode {
    headland_nodes::row_follower()
}
