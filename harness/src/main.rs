//! The `shaderproof` program.

fn main() -> std::process::ExitCode {
    shaderproof::enter(shaderproof::command_line)
}
