//! Certificates, and a connection for protocols other than HTTP.

use std::io::{Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use eyre::{Report, Result, WrapErr, ensure, eyre};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::{CertificateError, ClientConfig, ClientConnection, RootCertStore, StreamOwned};
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::proxy::Proxy;
use super::{Address, Options, transient};

#[allow(
    deprecated,
    reason = "ring has no post-quantum key exchange, but builds in a fraction of the other provider's time"
)]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

type Authorities = Vec<CertificateDer<'static>>;

/// The authorities that the machine trusts, which is where a company that inspects TLS puts its own. Mozilla's are
/// added, because a small container has none, and `SSL_CERT_FILE` may name a company's alone.
static USUAL_AUTHORITIES: LazyLock<Authorities> = LazyLock::new(|| {
    let mut authorities = rustls_native_certs::load_native_certs().certs;
    authorities.extend_from_slice(webpki_root_certs::TLS_SERVER_ROOT_CERTS);
    authorities
});

/// The authorities that may vouch for a server. A file that the user names replaces the usual ones.
fn authorities(address: &Address, options: &Options) -> Result<Authorities> {
    match &options.authority {
        Some(path) => authorities_in(path),
        None if address.is_encrypted => Ok(USUAL_AUTHORITIES.clone()),
        None => Ok(Vec::new()),
    }
}

fn authorities_in(path: &Path) -> Result<Authorities> {
    let pem = std::fs::read(path).wrap_err_with(|| format!("cannot read the authority {}", path.display()))?;
    let found: Vec<_> = CertificateDer::pem_slice_iter(&pem).collect::<Result<_, _>>().unwrap_or_default();
    ensure!(!found.is_empty(), "{} holds no certificate; it should have a BEGIN CERTIFICATE line", path.display());
    Ok(found)
}

pub(super) fn for_http(address: &Address, options: &Options) -> Result<TlsConfig> {
    let authorities = authorities(address, options)?;
    let roots: RootCerts = authorities.iter().map(|der| Certificate::from_der(der).to_owned()).into();
    Ok(TlsConfig::builder().root_certs(roots).unversioned_rustls_crypto_provider(provider()).build())
}

/// Why no exchange took place. A fault of TLS is final, and any other fault is transient.
pub(super) fn failure(address: &Address, proxy: Option<&Proxy>, error: &std::io::Error) -> Report {
    let route = proxy.map(|proxy| format!(" through the proxy in {}", proxy.variable)).unwrap_or_default();
    let remedy = match error.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(rustls::Error::InvalidCertificate(fault)) => certificate_remedy(fault),
        Some(_) => "check that this port speaks TLS",
        None => return transient(format!("no answer from {address}{route}: {error}"), None),
    };
    eyre!("no safe connection to {address}{route}: {error}; {remedy}")
}

fn certificate_remedy(fault: &CertificateError) -> &'static str {
    match fault {
        CertificateError::UnknownIssuer => {
            "if a private authority signed its certificate, install that authority on this machine, or name its PEM file"
        }
        // rustls has no variant for this fault, and passes on the name that its verifier gives it.
        CertificateError::Other(_) if format!("{fault:?}").contains("CaUsedAsEndEntity") => {
            "its certificate is self-signed and marked as an authority (CA:TRUE), which a server's own may not be; \
             make it again with basicConstraints=CA:FALSE, and name that as the PEM file to trust"
        }
        _ => "check the host's name in the URL, and the server's certificate",
    }
}

/// A socket, with or without TLS.
pub(crate) trait Stream: Read + Write + Send {}

impl<T: Read + Write + Send> Stream for T {}

/// Opens a socket, with TLS unless the address is plain. The time-out holds for each read and each write.
pub(crate) fn connect(address: &Address, options: &Options) -> Result<Box<dyn Stream>> {
    let proxy = Proxy::for_address(address)?;
    let proxy = proxy.as_ref();
    let peer = proxy.map_or((address.host.as_str(), address.port), |proxy| (proxy.server.host(), proxy.server.port()));
    let mut socket = open_socket(peer, options.timeout).map_err(|error| failure(address, proxy, &error))?;
    if let Some(proxy) = proxy {
        proxy.open_tunnel(&mut socket, address)?;
    }
    if !address.is_encrypted {
        return Ok(Box::new(socket));
    }
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(authorities(address, options)?);
    let config = ClientConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth();
    let mut connection = ClientConnection::new(Arc::new(config), ServerName::try_from(address.host.clone())?)?;
    connection.complete_io(&mut socket).map_err(|error| failure(address, proxy, &error))?;
    Ok(Box::new(StreamOwned::new(connection, socket)))
}

/// Connects to the first of the host's addresses that answers.
fn open_socket((host, port): (&str, u16), timeout: Duration) -> std::io::Result<TcpStream> {
    let mut socket = Err(std::io::ErrorKind::NotFound.into());
    for place in (host.trim_matches(['[', ']']), port).to_socket_addrs()? {
        socket = socket.or_else(|_| TcpStream::connect_timeout(&place, timeout));
    }
    let socket = socket?;
    socket.set_read_timeout(Some(timeout))?;
    socket.set_write_timeout(Some(timeout))?;
    socket.set_nodelay(true)?;
    Ok(socket)
}
