//! Makes every call of the library. test_libraries.py expects the same output in each language.
#![forbid(unsafe_code)]

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::SystemTime;
use watz::{Channel, Error, Mode, Quote, SecretReader, VerifierKey};

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn checksum(bytes: &[u8]) -> u32 {
    let step = |sum: u32, byte: &u8| sum.wrapping_mul(31).wrapping_add((*byte).into());
    bytes.iter().fold(0, step)
}

fn secrets() -> Outcome {
    // More than can be open at once.
    for _ in 0..5 {
        assert!(watz::secret("empty")?.is_empty());
    }
    let whole = watz::secret("model")?;
    assert_eq!(
        format!("{whole:?}"),
        format!("Secret({} bytes)", whole.len())
    );
    println!(
        "whole {} {} {}",
        whole.len(),
        whole.version(),
        checksum(&whole)
    );

    let (mut reader, mut bytes) = (SecretReader::open("model")?, Vec::new());
    reader.read_to_end(&mut bytes)?;
    println!(
        "pieces {} {} {}",
        reader.size(),
        reader.version(),
        checksum(&bytes)
    );
    println!("version {}", watz::secret_version("model")?);
    if let Err(error @ Error::SECRET_NOT_GRANTED) = watz::secret("withheld") {
        println!("refused {}", error.name());
    }
    println!("refused {}", watz::secret("unlisted").unwrap_err().name());
    Ok(())
}

fn attestation() -> Outcome {
    let key = VerifierKey {
        x: [1; 32],
        y: [1; 32],
    };
    println!(
        "refused {}",
        Channel::open("", Some(&key)).unwrap_err().name()
    );
    let (mut text, mut bytes) = (String::new(), Vec::new());
    for _ in 0..5 {
        let channel = Channel::open("", None)?;
        let quote = Quote::new(channel.anchor())?;
        text = String::from_utf8(channel.exchange(&quote)?.to_vec())?;
        bytes = Quote::new(b"a peer's nonce")?.to_bytes()?;
    }
    print!("channel {text}\nquote ");
    bytes.iter().for_each(|byte| print!("{byte:02x}"));
    println!("\nrefused {}", Quote::new(b"short").unwrap_err().name());
    Ok(())
}

fn descriptors(address: &str) -> Outcome {
    let listener = TcpListener::from(watz::listen(address)?);
    assert_eq!(
        watz::listen(address).unwrap_err().kind(),
        io::ErrorKind::AddrInUse
    );
    TcpStream::from(watz::connect(address, Mode::Blocking)?).write_all(b"ping")?;
    println!("socket {}", io::read_to_string(listener.accept()?.0)?);
    println!(
        "stream {}",
        io::read_to_string(watz::open_stream("sensor", Mode::Blocking)?)?
    );
    let error = watz::open_stream("unlisted", Mode::NonBlocking).unwrap_err();
    println!("errno {}", error.raw_os_error().unwrap());
    Ok(())
}

fn main() -> Outcome {
    secrets()?;
    attestation()?;
    descriptors(&std::env::args().nth(1).unwrap())?;
    watz::health(true)?;
    watz::publish(&[0; 16384])?;
    println!("refused {}", watz::publish(&[0; 16385]).unwrap_err().name());
    let since_1970 = watz::verified_time()?.duration_since(SystemTime::UNIX_EPOCH)?;
    println!("time {}", since_1970.as_secs());
    Ok(())
}
