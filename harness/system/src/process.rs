//! Running other programs so that none outlives its turn.
//!
//! Each child leads its own process group, and the whole group is killed when the child ends,
//! when it runs out of time, and on Ctrl-C. Its standard streams are files without a name: nothing
//! is left on disk however we end, and a stray grandchild cannot hold a pipe open.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

/// What a shell reports for a command that Ctrl-C ended. It also stops `git bisect run`.
pub const INTERRUPTED_STATUS: u8 = 130;
/// How long a child that ran out of time has between being aborted and being killed.
const GRACE_PERIOD: Duration = Duration::from_millis(500);
/// The start of a child's standard error has its room set aside, so that it can report a full disk.
const RESERVE: [u8; 4096] = [0; _];

/// What a child may use. `None` is no limit, and that is the default.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    pub time: Option<Duration>,
    /// Address space, in bytes.
    pub memory: Option<u64>,
    /// The size of any file that it writes, standard output and error included, in bytes.
    pub output: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    TimedOut,
    /// It wrote more than `Limits::output`.
    Flooded,
}

impl Ending {
    pub fn is_success(self) -> bool {
        self == Ending::Exited(0)
    }

    fn of(status: ExitStatus) -> Ending {
        match status.signal() {
            Some(signal) => Ending::Signalled(signal),
            None => Ending::Exited(status.code().unwrap_or(-1)),
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Ending::Exited(code) => write!(f, "exited with status {code}"),
            Ending::Signalled(number) => match Signal::try_from(number) {
                Ok(signal) => write!(f, "died of {signal}"),
                Err(_) => write!(f, "died of signal {number}"),
            },
            Ending::TimedOut => f.write_str("ran out of time"),
            Ending::Flooded => f.write_str("printed more than the output limit"),
        }
    }
}

#[derive(Debug)]
pub struct Finished {
    pub ending: Ending,
    pub stdout: String,
    pub stderr: String,
}

/// Runs `command` on `input` and collects what it prints.
///
/// An error means that it could not be started, that the temporary folder is full, or that the
/// user interrupted us.
pub fn capture(command: &duct::Expression, input: &[u8], limits: Limits) -> Result<Finished> {
    let Logged { ending, stdout, log } = capture_with_log(command, input, limits)?;
    let mut stderr = if ending == Ending::Flooded { String::new() } else { read_back(log)? };
    stderr.truncate(stderr.trim_end_matches('\0').len());
    Ok(Finished { ending, stdout, stderr })
}

/// A run whose standard error stays on disk, since it may not fit in memory.
#[derive(Debug)]
pub struct Logged {
    pub ending: Ending,
    pub stdout: String,
    /// A short one is padded with NULs.
    pub log: File,
}

/// [`capture`], without reading standard error.
pub fn capture_with_log(
    command: &duct::Expression,
    input: &[u8],
    limits: Limits,
) -> Result<Logged> {
    let (stdin, stdout, mut log) =
        (scratch_file(input)?, scratch_file(b"")?, scratch_file(&RESERVE)?);
    let command =
        command.stdin_file(stdin).stdout_file(stdout.try_clone()?).stderr_file(log.try_clone()?);
    let ending = supervise(&command, limits)?;
    log.rewind()?;
    let size = stdout.metadata()?.len().max(log.metadata()?.len());
    if limits.output.is_some_and(|limit| size >= limit) {
        return Ok(Logged { ending: Ending::Flooded, stdout: String::new(), log });
    }
    if !ending.is_success() {
        // It may have failed for want of room, or have had none to say why. Its files still
        // hold what they took.
        scratch_file(&RESERVE)?;
    }
    Ok(Logged { ending, stdout: read_back(stdout)?, log })
}

/// Runs `command` to its end, with whatever redirections it has.
///
/// An error means that it could not be started, or that the user interrupted us.
pub fn supervise(command: &duct::Expression, limits: Limits) -> Result<Ending> {
    check_interrupt()?;
    let handle = command
        .unchecked()
        .before_spawn(move |command| {
            command.process_group(0);
            // SAFETY: `confine` makes only system calls, which are safe between fork and exec.
            unsafe { command.pre_exec(move || confine(limits)) };
            Ok(())
        })
        .start()?;
    let group = Group::register(handle.pids()[0]);
    // Ctrl-C may have come before the group was on the list.
    check_interrupt()?;
    let output = match limits.time {
        Some(time) => handle.wait_timeout(time)?,
        None => Some(handle.wait()?),
    };
    let ending = output.map_or(Ending::TimedOut, |output| Ending::of(output.status));
    if ending == Ending::TimedOut {
        // On this signal llc says which function it is stuck in, and where.
        let _ = killpg(group.0, Signal::SIGABRT);
        handle.wait_timeout(GRACE_PERIOD)?;
    }
    drop(group);
    handle.wait()?;
    check_interrupt()?;
    Ok(ending)
}

fn confine(limits: Limits) -> io::Result<()> {
    let wanted = [
        (Resource::RLIMIT_CORE, Some(0)),
        (Resource::RLIMIT_AS, limits.memory),
        (Resource::RLIMIT_FSIZE, limits.output),
    ];
    for (resource, limit) in wanted {
        if let Some(limit) = limit {
            let limit = limit.min(getrlimit(resource)?.0);
            setrlimit(resource, limit, limit)?;
        }
    }
    // SIGKILL gives us no chance to kill the group, but the kernel can still end its leader.
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_pdeathsig(Signal::SIGKILL)?;
    Ok(())
}

fn scratch_file(content: &[u8]) -> Result<File> {
    let create = || -> io::Result<File> {
        let mut file = tempfile::tempfile()?;
        file.write_all(content)?;
        file.rewind()?;
        Ok(file)
    };
    create().with_context(temporary_folder_error)
}

/// What to tell the user when we or a child could not write in the temporary folder.
pub fn temporary_folder_error() -> String {
    format!("cannot write in {}; set TMPDIR to another folder", std::env::temp_dir().display())
}

fn read_back(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(encoding_rs::UTF_8.decode_without_bom_handling(&bytes).0.into_owned())
}

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static GROUPS: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

/// A running process group, which is killed when this is dropped.
struct Group(Pid);

impl Group {
    fn register(leader: u32) -> Group {
        let leader = Pid::from_raw(leader.cast_signed());
        groups().push(leader);
        Group(leader)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        groups().retain(|&leader| leader != self.0);
        kill_group(self.0);
    }
}

fn groups() -> MutexGuard<'static, Vec<Pid>> {
    GROUPS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn kill_group(leader: Pid) {
    // This fails when the group is already gone, which is the usual case.
    let _ = killpg(leader, Signal::SIGKILL);
}

/// Makes Ctrl-C, SIGTERM and SIGHUP kill every child and fail every later [`supervise`], so that
/// the command unwinds and cleans up. A second signal ends the program at once.
pub fn handle_interrupts() -> Result<()> {
    ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::SeqCst) {
            std::process::exit(INTERRUPTED_STATUS.into());
        }
        groups().iter().copied().for_each(kill_group);
    })
    .context("cannot handle Ctrl-C")
}

/// Runs `work`, which saves what Ctrl-C would lose, as if there had been none yet.
pub fn despite_interrupt<T>(work: impl FnOnce() -> T) -> T {
    let was_interrupted = INTERRUPTED.swap(false, Ordering::SeqCst);
    let result = work();
    INTERRUPTED.fetch_or(was_interrupted, Ordering::SeqCst);
    result
}

pub fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::SeqCst)
}

pub fn check_interrupt() -> Result<()> {
    ensure!(!interrupted(), "interrupted");
    Ok(())
}
