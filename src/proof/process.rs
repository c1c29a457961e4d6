//! Runs a child process under a time limit, and leaves none of its own children running.

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// How long a process has to stop by itself before it is killed.
#[cfg(unix)]
const GRACE: Duration = Duration::from_secs(3);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub enum Exit {
    Success,
    Failure,
    TimedOut,
    NotStarted(std::io::Error),
}

/// From now on Ctrl-C ends the running command with an error, so that scratch folders are removed.
pub fn catch_interrupts() -> Result<()> {
    catch_interrupts_and(|| {})
}

/// As [`catch_interrupts`], for a program that has more to end than the command.
pub fn catch_interrupts_and(mut also: impl FnMut() + Send + 'static) -> Result<()> {
    ctrlc::set_handler(move || {
        INTERRUPTED.store(true, Ordering::SeqCst);
        also();
    })?;
    Ok(())
}

/// Everything that the command prints goes to the file `log`. An interrupt is an error.
pub fn run(mut command: Command, log: &Path, limit: Duration) -> Result<Exit> {
    let output = std::fs::File::create(log)?;
    command.stdin(Stdio::null());
    command.stdout(output.try_clone()?);
    command.stderr(output);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(error) => return Ok(Exit::NotStarted(error)),
    };
    let exit = wait(&mut child, limit)?;
    // This also ends any server that a finished test left running.
    end_process_group(&mut child);
    if INTERRUPTED.load(Ordering::SeqCst) {
        bail!("interrupted");
    }
    Ok(exit)
}

fn wait(child: &mut Child, limit: Duration) -> Result<Exit> {
    let started = Instant::now();
    loop {
        match child.try_wait()? {
            Some(status) if status.success() => return Ok(Exit::Success),
            Some(_) => return Ok(Exit::Failure),
            None => {}
        }
        if started.elapsed() >= limit || INTERRUPTED.load(Ordering::SeqCst) {
            return Ok(Exit::TimedOut);
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

/// Errors are ignored, because the group may be gone already.
#[cfg(unix)]
fn end_process_group(child: &mut Child) {
    use rustix::process::{Pid, Signal, kill_process_group};

    // Ask first: nextest gives each test a group of its own, and only nextest can end those.
    let group = Pid::from_child(child);
    let asked = Instant::now();
    let _ = kill_process_group(group, Signal::TERM);
    while asked.elapsed() < GRACE && matches!(child.try_wait(), Ok(None)) {
        std::thread::sleep(POLL_INTERVAL);
    }
    let _ = kill_process_group(group, Signal::KILL);
    let _ = child.wait();
}

/// Errors are ignored, because the processes may be gone already.
#[cfg(windows)]
fn end_process_group(child: &mut Child) {
    let _ = Command::new("taskkill")
        .args(["/T", "/F", "/PID", &child.id().to_string()])
        .output();
    let _ = child.wait();
}
