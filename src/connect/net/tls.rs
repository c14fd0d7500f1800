//! Certificates, and a connection for protocols other than HTTP.

use std::io::{Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use eyre::{Report, Result, WrapErr, ensure, eyre};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::{CertificateError, ClientConfig, ClientConnection, RootCertStore, StreamOwned};
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::{Address, Options, transient};

#[allow(
    deprecated,
    reason = "ring has no post-quantum key exchange, but builds in a fraction of the other provider's time"
)]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn authorities(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let pem = std::fs::read(path).wrap_err_with(|| format!("cannot read the authority {}", path.display()))?;
    let found: Vec<_> = CertificateDer::pem_slice_iter(&pem).collect::<Result<_, _>>().unwrap_or_default();
    ensure!(!found.is_empty(), "{} holds no certificate; it should have a BEGIN CERTIFICATE line", path.display());
    Ok(found)
}

pub(super) fn for_http(options: &Options) -> Result<TlsConfig> {
    let roots = match &options.authority {
        Some(path) => authorities(path)?.iter().map(|der| Certificate::from_der(der).to_owned()).into(),
        None => RootCerts::WebPki,
    };
    Ok(TlsConfig::builder().root_certs(roots).unversioned_rustls_crypto_provider(provider()).build())
}

/// Why no exchange took place. A fault of TLS is final, and any other fault is transient.
pub(super) fn failure(address: &Address, error: &std::io::Error) -> Report {
    let remedy = match error.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer)) => {
            "if a private authority signed its certificate, name that authority's PEM file"
        }
        Some(rustls::Error::InvalidCertificate(_)) => "check the host's name in the URL, and the server's certificate",
        Some(_) => "check that this port speaks TLS",
        None => return transient(format!("no answer from {address}: {error}"), None),
    };
    eyre!("no safe connection to {address}: {error}; {remedy}")
}

/// A socket, with or without TLS.
pub(crate) trait Stream: Read + Write + Send {}

impl<T: Read + Write + Send> Stream for T {}

/// Opens a socket, with TLS unless the address is plain. The time-out holds for each read and each write.
pub(crate) fn connect(address: &Address, options: &Options) -> Result<Box<dyn Stream>> {
    let mut socket = open_socket(address, options.timeout).map_err(|error| failure(address, &error))?;
    if !address.is_encrypted {
        return Ok(Box::new(socket));
    }
    let mut roots = RootCertStore::empty();
    match &options.authority {
        Some(path) => authorities(path)?.into_iter().try_for_each(|authority| roots.add(authority))?,
        None => roots.extend(webpki_roots::TLS_SERVER_ROOTS.iter().cloned()),
    }
    let config = ClientConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth();
    let mut connection = ClientConnection::new(Arc::new(config), ServerName::try_from(address.host.clone())?)?;
    connection.complete_io(&mut socket).map_err(|error| failure(address, &error))?;
    Ok(Box::new(StreamOwned::new(connection, socket)))
}

/// Connects to the first of the host's addresses that answers.
fn open_socket(address: &Address, timeout: Duration) -> std::io::Result<TcpStream> {
    let mut socket = Err(std::io::ErrorKind::NotFound.into());
    for place in (address.host.as_str(), address.port).to_socket_addrs()? {
        socket = socket.or_else(|_| TcpStream::connect_timeout(&place, timeout));
    }
    let socket = socket?;
    socket.set_read_timeout(Some(timeout))?;
    socket.set_write_timeout(Some(timeout))?;
    socket.set_nodelay(true)?;
    Ok(socket)
}
