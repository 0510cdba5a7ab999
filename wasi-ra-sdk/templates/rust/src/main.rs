use std::process::ExitCode;

fn main() -> ExitCode {
    match watz::secret("default") {
        Ok(secret) => {
            // Root on the board can read this output, so never print the secret's bytes.
            println!("Received a secret of {} bytes.", secret.len());
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("No secret. {error}");
            ExitCode::FAILURE
        }
    }
}
