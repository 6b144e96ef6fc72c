fn main() -> std::process::ExitCode {
    headland_nodes::recorder()
}
