fn main() -> std::process::ExitCode {
    headland_nodes::twin_node()
}
