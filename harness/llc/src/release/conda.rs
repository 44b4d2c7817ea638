//! conda-forge's builds of LLVM, through the rattler crates, so that the user needs no conda.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use difftest_results::Version;
use difftest_system::process;
use indicatif::ProgressBar;
use rattler::install::{IndicatifReporter, Installer};
use rattler::package_cache::PackageCache;
use rattler_conda_types::{Channel, ChannelConfig, MatchSpec, ParseStrictness, Subdir};
use rattler_repodata_gateway::{Gateway, RepoData};
use rattler_solve::{SolverImpl, SolverTask, resolvo};
use rattler_virtual_packages::{Override, VirtualPackageOverrides, VirtualPackages};
use reqwest::Client;

use super::cache::LLVM_PACKAGE;

const CHANNEL: &str = "conda-forge";
/// Names a mirror of the channel, as an address or a folder.
const CHANNEL_SETTING: &str = "DIFFTEST_CHANNEL";
/// How long a server may be silent. Without a limit, a nightly job would hang on it.
const PATIENCE: Duration = Duration::from_secs(120);

/// The releases built for this kind of machine. `index` keeps the channel's list between calls.
pub(super) fn releases(index: &Path) -> Result<BTreeSet<Version>> {
    let spec = MatchSpec::from_str(LLVM_PACKAGE, ParseStrictness::Strict)?;
    let found = until_interrupted(query(&client()?, index, spec, false))?;
    let numbers =
        found.iter().flat_map(RepoData::iter).map(|record| &record.package_record.version);
    // What does not print back the same is a release candidate.
    let release = |text: String| text.parse().ok().filter(|it: &Version| it.to_string() == text);
    Ok(numbers.filter_map(|number| release(number.to_string())).collect())
}

/// Installs the package that `wanted` specifies and the libraries that it needs in `prefix`, which may then be moved: its
/// programs find their libraries by relative paths.
pub(super) fn install(wanted: &str, index: &Path, downloads: &Path, prefix: &Path) -> Result<()> {
    let client = client()?;
    let spec = MatchSpec::from_str(wanted, ParseStrictness::Strict)?;
    let found = until_interrupted(query(&client, index, spec.clone(), true))?;
    let task = SolverTask {
        specs: vec![spec],
        virtual_packages: this_machine()?.into_generic_virtual_packages().collect(),
        ..SolverTask::from_iter(&found)
    };
    let packages = resolvo::Solver.solve(task)?.records;
    let installer = Installer::new()
        .with_download_client(client)
        .with_package_cache(PackageCache::new(downloads))
        .with_execute_link_scripts(false)
        .with_reporter(IndicatifReporter::builder().clear_when_done(true).finish());
    until_interrupted(async { Ok(installer.install(prefix, packages).await.map(drop)?) })
}

/// The packages that match `spec` and, if `with_dependencies`, all that they might need.
async fn query(
    client: &Client,
    index: &Path,
    spec: MatchSpec,
    with_dependencies: bool,
) -> Result<Vec<RepoData>> {
    let name = std::env::var(CHANNEL_SETTING).ok().filter(|name| !name.is_empty());
    let config = ChannelConfig::default_with_root_dir(std::env::current_dir()?);
    let channel = Channel::from_str(name.as_deref().unwrap_or(CHANNEL), &config)
        .with_context(|| format!("{CHANNEL_SETTING} names no channel"))?;
    let platform = Subdir::current().context("conda-forge has no builds for this machine")?;

    let spinner = ProgressBar::new_spinner().with_message("reading the list of releases");
    spinner.enable_steady_tick(Duration::from_millis(100));
    let gateway = Gateway::builder().with_client(client.clone()).with_cache_dir(index).finish();
    let query = gateway.query([channel], [platform, Subdir::NoArch], [spec]);
    let found = query.recursive(with_dependencies).await.with_context(|| {
        format!("cannot read the list of releases (to use a mirror, set {CHANNEL_SETTING})")
    })?;
    Ok(found.repodata)
}

/// What packages may ask of the system, such as its C library's version.
fn this_machine() -> Result<VirtualPackages> {
    // Looking for GPUs would load their drivers, and llc needs none.
    let none = || Some(Override::String(String::new()));
    let mut overrides = VirtualPackageOverrides::from_env();
    (overrides.cuda, overrides.cuda_arch) = (none(), none());
    (overrides.amdgpu, overrides.amdgpu_arch) = (none(), none());
    Ok(VirtualPackages::detect(&overrides, None)?)
}

fn client() -> Result<Client> {
    // A second call changes nothing.
    #[allow(deprecated, reason = "ring builds quickly, and public packages need no secrecy")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let agent = concat!("difftest/", env!("CARGO_PKG_VERSION"));
    let builder = Client::builder().user_agent(agent).no_gzip();
    Ok(builder.connect_timeout(PATIENCE).read_timeout(PATIENCE).build()?)
}

/// Runs `work` to its end, or until Ctrl-C.
fn until_interrupted<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    runtime.block_on(async {
        let mut work = std::pin::pin!(work);
        loop {
            match tokio::time::timeout(Duration::from_millis(100), &mut work).await {
                Ok(result) => return result,
                Err(_) => process::check_interrupt()?,
            }
        }
    })
}
