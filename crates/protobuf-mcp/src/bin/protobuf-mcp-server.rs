//! The same program, under the other name that clients are configured with.

fn main() -> std::process::ExitCode {
    protobuf_mcp::run()
}
