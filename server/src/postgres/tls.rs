//! libpq's `sslmode`, made stricter: templates leave this machine only for a server that has proved
//! itself, unless the address says `sslmode=disable`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use postgres::config::SslMode;
use ridgeprint_core::Result;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};

use super::address::{Address, invalid};

/// What a server's certificate must show.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Proof {
    /// For this machine, where plain text would do as well.
    Nothing,
    /// That a root in `sslrootcert` signed it.
    Issuer,
    /// That a trusted root signed it, and that it names the host.
    IssuerAndName,
}

/// With no roots of the user's own, anyone can get a certificate, so only its name proves anything.
fn policy(address: &Address, has_own_roots: bool) -> Result<(SslMode, Proof)> {
    Ok(match address.get("sslmode").unwrap_or("prefer") {
        mode if !["disable", "allow", "prefer", "require", "verify-ca", "verify-full"].contains(&mode) => {
            return Err(invalid("sslmode must be disable, allow, prefer, require, verify-ca or verify-full"));
        }
        mode if mode == "disable" || address.is_socket() => (SslMode::Disable, Proof::Nothing),
        "allow" | "prefer" if address.is_local() => (SslMode::Prefer, Proof::Nothing),
        "require" | "verify-ca" if has_own_roots => (SslMode::Require, Proof::Issuer),
        _ => (SslMode::Require, Proof::IssuerAndName),
    })
}

pub fn configure(address: &Address) -> Result<(SslMode, ClientConfig)> {
    let named_roots = address.get("sslrootcert");
    let own_roots = file(named_roots, "root.crt").filter(|_| named_roots != Some("system"));
    let (mode, proof) = policy(address, own_roots.is_some())?;
    let trusted = match (proof, &own_roots) {
        (Proof::Nothing, _) => Vec::new(),
        (_, Some(path)) => certificates(path)?,
        (_, None) => rustls_native_certs::load_native_certs().certs,
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(trusted.iter().cloned());
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but the other provider takes minutes to build"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let verifier = Verifier { proof, roots, trusted, algorithms: provider.signature_verification_algorithms };
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let builder = builder.map_err(invalid)?.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    let identity = file(address.get("sslcert"), "postgresql.crt").filter(|_| mode != SslMode::Disable);
    let Some(identity) = identity else { return Ok((mode, builder.with_no_client_auth())) };
    let key =
        file(address.get("sslkey"), "postgresql.key").ok_or_else(|| invalid("sslcert needs an sslkey"))?;
    let key = PrivateKeyDer::from_pem_file(&key).map_err(|cause| unreadable(&key, cause))?;
    Ok((mode, builder.with_client_auth_cert(certificates(&identity)?, key).map_err(invalid)?))
}

/// The file that is `named`, or else libpq's default if it exists.
fn file(named: Option<&str>, default: &str) -> Option<PathBuf> {
    let default =
        || Some(std::env::home_dir()?.join(".postgresql").join(default)).filter(|path| path.exists());
    named.map(PathBuf::from).or_else(default)
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    CertificateDer::pem_file_iter(path).and_then(Iterator::collect).map_err(|cause| unreadable(path, cause))
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> ridgeprint_core::Error {
    invalid(format_args!("{}: {cause}", path.display()))
}

#[derive(Debug)]
struct Verifier {
    proof: Proof,
    roots: RootCertStore,
    /// The same roots, whole.
    trusted: Vec<CertificateDer<'static>>,
    algorithms: WebPkiSupportedAlgorithms,
}

type Verdict<T> = std::result::Result<T, rustls::Error>;

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        presented: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Verdict<ServerCertVerified> {
        if self.proof == Proof::Nothing {
            return Ok(ServerCertVerified::assertion());
        }
        let (parsed, algorithms) = (ParsedCertificate::try_from(presented)?, self.algorithms.all);
        match verify_server_cert_signed_by_trust_anchor(&parsed, &self.roots, intermediates, now, algorithms)
        {
            // A self-signed certificate is its own authority. rustls refuses that in a server, and libpq does not.
            Err(rustls::Error::InvalidCertificate(CertificateError::Other(_)))
                if self.trusted.contains(presented) => {}
            chain => chain?,
        }
        if self.proof == Proof::IssuerAndName {
            verify_server_name(&parsed, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_machine_must_prove_itself_unless_the_address_says_otherwise() {
        let strict = (SslMode::Require, Proof::IssuerAndName);
        for (url, has_own_roots, expected) in [
            ("postgresql://db.example/prints", false, strict),
            ("postgresql://db.example/prints?sslmode=allow", true, strict),
            ("postgresql://localhost,db.example/prints", false, strict),
            ("postgresql://localhost/prints?hostaddr=192.0.2.1", false, strict),
            ("postgresql://db.example/prints?sslmode=verify-ca", false, strict),
            ("postgresql://localhost/prints?sslmode=require", false, strict),
            ("postgresql://db.example/prints?sslmode=verify-ca", true, (SslMode::Require, Proof::Issuer)),
            ("postgresql://db.example/prints?sslmode=disable", false, (SslMode::Disable, Proof::Nothing)),
            ("postgresql://127.0.0.1/prints", false, (SslMode::Prefer, Proof::Nothing)),
        ] {
            assert_eq!(
                policy(&Address::parse_with(url, |_| None).unwrap(), has_own_roots),
                Ok(expected),
                "{url}"
            );
        }
    }
}
