//! Checks an attestation result with Veraison's `ear` crate, and prints what it understood.
//! usage: check-ear TOKEN JWK

use jsonwebtoken::{decode, Algorithm, DecodingKey, Validation};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let words: Vec<String> = std::env::args().collect();
    let key = DecodingKey::from_jwk(&serde_json::from_str(&words[2])?)?;
    let result = decode::<ear::Ear>(&words[1], &key, &Validation::new(Algorithm::ES256))?.claims;
    result.validate()?;
    println!("{}", serde_json::to_string(&result)?);
    Ok(())
}
