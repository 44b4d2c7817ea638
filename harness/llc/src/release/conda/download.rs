//! One small file over HTTP or HTTPS, with the system's proxy and certificates.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use difftest_system::process;
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

/// How long a server may be silent. Without a limit, a nightly job would hang on it.
const PATIENCE: Option<Duration> = Some(Duration::from_secs(120));
const MAX_BYTES: u64 = 64 << 20;

/// What is at `address`, if the server has it.
pub(super) fn download(address: String) -> Result<Option<Vec<u8>>> {
    // A request that waits for the server would sleep through Ctrl-C.
    let request = thread::spawn(move || get(&address));
    while !request.is_finished() {
        process::check_interrupt()?;
        thread::sleep(Duration::from_millis(50));
    }
    match request.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
        // Object stores answer 403 for a file that they lack.
        Err(ureq::Error::StatusCode(403 | 404)) => Ok(None),
        content => Ok(Some(content?)),
    }
}

fn get(address: &str) -> Result<Vec<u8>, ureq::Error> {
    #[allow(deprecated, reason = "ring builds quickly, and public packages need no secrecy")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(provider);
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("difftest/", env!("CARGO_PKG_VERSION")))
        .timeout_connect(PATIENCE)
        .timeout_per_read(PATIENCE);
    let response = config.build().new_agent().get(address).call()?;
    response.into_body().into_with_config().limit(MAX_BYTES).read_to_vec()
}
