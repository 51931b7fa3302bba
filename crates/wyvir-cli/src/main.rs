//! The `wyvir` command.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    wyvir_cli::main(std::env::args_os()).into()
}
