//! Temporary driver.
use clap::Parser;
use tagweave_generator::{Options, cli::*};
#[derive(Parser)]
struct Cli {
    #[arg(long, global = true)]
    threads: Option<std::num::NonZeroUsize>,
    #[command(subcommand)]
    command: Command,
}
#[derive(clap::Subcommand)]
enum Command {
    Generate(GenerateArgs),
    #[command(subcommand)]
    Generator(GeneratorCommand),
}
fn main() {
    let cli = Cli::parse();
    let options = Options { threads: cli.threads, ..Options::default() };
    let result = match cli.command {
        Command::Generate(args) => args.run(options),
        Command::Generator(GeneratorCommand::Train(args)) => args.run(options),
        Command::Generator(GeneratorCommand::Evaluate(args)) => args.run(options),
        Command::Generator(GeneratorCommand::Prepare(args)) => args.run(
            tagweave_generator::Example::read_all(&args.data).expect("posts").into_iter().map(|it| (it.text, it.tags)),
        ),
    };
    if let Err(error) = result {
        eprintln!("error: {error}");
        std::process::exit(1);
    }
}
