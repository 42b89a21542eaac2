//! libpq's `sslmode`, on rustls.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;
use x509_cert::Certificate;
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::SubjectAltName;

use super::options::Options;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Mode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

#[derive(Clone)]
pub struct Tls {
    mode: Mode,
    roots: Option<String>,
    certificate: Option<String>,
    key: Option<String>,
    /// Where libpq looks for a file that is not named.
    usual_folder: Option<PathBuf>,
}

impl Tls {
    pub fn new(options: &Options, usual_folder: Option<PathBuf>) -> Result<Tls, &'static str> {
        let [mode, roots, certificate, key] =
            ["sslmode", "sslrootcert", "sslcert", "sslkey"].map(|name| options.get(name).cloned());
        let mode = match (mode.as_deref(), roots.as_deref()) {
            (None | Some("verify-full"), Some("system")) | (Some("verify-full"), _) => Mode::VerifyFull,
            // Anyone can get a certificate from a public authority, so only its name proves anything.
            (_, Some("system")) => return Err("sslrootcert=system needs sslmode=verify-full"),
            (Some("disable"), _) => Mode::Disable,
            (Some("allow"), _) => Mode::Allow,
            (None | Some("prefer"), _) => Mode::Prefer,
            (Some("require"), _) => Mode::Require,
            (Some("verify-ca"), _) => Mode::VerifyCa,
            _ => return Err("sslmode is not disable, allow, prefer, require, verify-ca or verify-full"),
        };
        Ok(Tls { mode, roots, certificate, key, usual_folder })
    }

    /// As for a Unix socket, on which libpq ignores the mode.
    pub fn disabled() -> Tls {
        Tls { mode: Mode::Disable, roots: None, certificate: None, key: None, usual_folder: None }
    }

    /// The ways to connect, in the order in which they are tried.
    pub fn attempts(&self) -> &'static [SslMode] {
        match self.mode {
            Mode::Disable => &[SslMode::Disable],
            Mode::Allow => &[SslMode::Disable, SslMode::Require],
            Mode::Prefer => &[SslMode::Prefer, SslMode::Disable],
            Mode::Require | Mode::VerifyCa | Mode::VerifyFull => &[SslMode::Require],
        }
    }

    pub fn connector(&self) -> Result<MakeRustlsConnect, Box<dyn Error>> {
        #[expect(
            deprecated,
            reason = "it has no post-quantum key exchange, but the other provider is a large C library"
        )]
        let provider = Arc::new(crypto::ring::default_provider());
        let verifier = Verifier {
            roots: self.roots()?,
            checks_name: self.mode == Mode::VerifyFull,
            algorithms: provider.signature_verification_algorithms,
        };
        let config = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        let config = config.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
        let Some(certificate) = self.file(&self.certificate, "postgresql.crt") else {
            return Ok(MakeRustlsConnect::new(config.with_no_client_auth()));
        };
        let key = self.file(&self.key, "postgresql.key").ok_or("the client certificate has no key; give sslkey")?;
        let key = PrivateKeyDer::from_pem_file(&key).map_err(|error| format!("{}: {error}", key.display()))?;
        Ok(MakeRustlsConnect::new(config.with_client_auth_cert(certificates(&certificate)?, key)?))
    }

    /// As in libpq, a root certificate that is there is used in every mode.
    fn roots(&self) -> Result<Option<Vec<CertificateDer<'static>>>, Box<dyn Error>> {
        if self.roots.as_deref() == Some("system") {
            return Ok(Some(rustls_native_certs::load_native_certs().certs));
        }
        match self.file(&self.roots, "root.crt") {
            None if self.mode >= Mode::VerifyCa => {
                Err("there is no root certificate; name its file with sslrootcert, or give sslrootcert=system".into())
            }
            file => file.as_deref().map(certificates).transpose(),
        }
    }

    fn file(&self, named: &Option<String>, usual: &str) -> Option<PathBuf> {
        let usual = || Some(self.usual_folder.as_ref()?.join(usual)).filter(|path| path.exists());
        named.as_ref().map(PathBuf::from).or_else(usual).filter(|_| self.mode != Mode::Disable)
    }
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>, Box<dyn Error>> {
    match CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(found) if found.is_empty() => Err(format!("{} holds no PEM certificate", path.display()).into()),
        read => Ok(read.map_err(|error| format!("{}: {error}", path.display()))?),
    }
}

#[derive(Debug)]
struct Verifier {
    /// With none, the connection is encrypted, and the server is taken on trust.
    roots: Option<Vec<CertificateDer<'static>>>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

fn decoded(certificate: &CertificateDer) -> Result<x509_cert::TbsCertificate, CertificateError> {
    Ok(Certificate::from_der(certificate).map_err(|_| CertificateError::BadEncoding)?.tbs_certificate)
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        host: &ServerName,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let Some(roots) = &self.roots else { return Ok(ServerCertVerified::assertion()) };
        let fields = decoded(certificate)?;
        // A self-signed certificate is its own root, which rustls alone would not accept.
        if roots.contains(certificate) {
            let [from, to] = [fields.validity.not_before, fields.validity.not_after].map(|it| it.to_unix_duration());
            if !(from.as_secs()..=to.as_secs()).contains(&now.as_secs()) {
                return Err(CertificateError::Expired.into());
            }
        } else {
            let mut store = RootCertStore::empty();
            store.add_parsable_certificates(roots.iter().cloned());
            let parsed = ParsedCertificate::try_from(certificate)?;
            verify_server_cert_signed_by_trust_anchor(&parsed, &store, intermediates, now, self.algorithms.all)?;
        }
        // libpq takes the common name from a certificate that lists no other names.
        let mut subject = fields.subject.0.iter().flat_map(|part| part.0.iter());
        let common_name = subject.find(|part| part.oid == COMMON_NAME).map(|part| part.value.value());
        let named_so = matches!(fields.get::<SubjectAltName>(), Ok(None))
            && common_name.is_some_and(|name| name.eq_ignore_ascii_case(host.to_str().as_bytes()));
        if self.checks_name && !named_so {
            verify_server_name(&ParsedCertificate::try_from(certificate)?, host)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    /// By the bare key, so that a version 1 certificate serves where no chain is checked.
    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        let key = decoded(certificate)?.subject_public_key_info.to_der().map_err(|_| CertificateError::BadEncoding)?;
        crypto::verify_tls13_signature_with_raw_key(message, &key.into(), signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
