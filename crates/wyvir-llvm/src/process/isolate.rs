//! Runs LLVM in a forked child, where a crash or a process-wide flag can do no harm.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::os::fd::AsRawFd;
use std::panic::{self, AssertUnwindSafe};

use super::crash::CRASHES;
use crate::{Error, Llvm, Result};

/// What a child sends back: byte strings whose meaning the caller knows.
pub(crate) type Fields = Vec<Vec<u8>>;

/// The errors that keep their kind on the way back. Any other arrives as the last.
const ERROR_KINDS: [fn(String) -> Error; 6] = [
    Error::Fatal,
    Error::Parse,
    Error::Invalid,
    Error::Unsupported,
    Error::Pipeline,
    Error::Reported,
];

/// Runs `work` in a child process. Returns its result and what it wrote to standard error.
pub(crate) fn run(work: impl FnOnce() -> Result<Fields>) -> Result<(Fields, String)> {
    Llvm::load()?;
    // Files, not pipes: a child forked by another thread would inherit a pipe and hold it open.
    let scratch = || tempfile::tempfile().map_err(Error::system("create a temporary file"));
    let (reply, stderr) = (scratch()?, scratch()?);

    // SAFETY: the child only runs LLVM, which no other thread is inside (see `Busy`), allocates,
    // which the C library keeps working across a fork, and writes to its two files.
    let child = match unsafe { libc::fork() } {
        -1 => return Err(Error::system("start a child process")(io::Error::last_os_error())),
        0 => serve(work, &reply, &stderr),
        child => child,
    };
    let mut status = 0;
    // SAFETY: `status` is live. If the host reaps children itself, this still ends with the child.
    while unsafe { libc::waitpid(child, &mut status, 0) } == -1
        && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
    {}

    let stderr = String::from_utf8_lossy(&read(stderr)?).into_owned();
    let Some((tag, fields)) = decode(&read(reply)?) else { return Err(death(status, &stderr)) };
    match ERROR_KINDS.get(usize::from(tag)) {
        Some(kind) => Err(kind(String::from_utf8_lossy(&fields.concat()).into_owned())),
        None => Ok((fields, stderr)),
    }
}

/// The child's whole life. It never returns into the host's code, nor runs its exit handlers.
fn serve(work: impl FnOnce() -> Result<Fields>, reply: &File, stderr: &File) -> ! {
    extern "C" fn leave() {
        // SAFETY: ends the child at once.
        unsafe { libc::_exit(1) }
    }
    // SAFETY: these change only the child. LLVM calls `exit` in places, and `leave` then runs first.
    unsafe {
        for (signal, _) in CRASHES {
            libc::signal(signal, libc::SIG_DFL);
        }
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        libc::dup2(stderr.as_raw_fd(), libc::STDERR_FILENO);
        libc::atexit(leave);
    }
    let sent = panic::catch_unwind(AssertUnwindSafe(|| encode(work(), reply)));
    // SAFETY: ends the child at once.
    unsafe { libc::_exit(i32::from(!matches!(sent, Ok(Ok(()))))) }
}

/// Writes each field behind its length, then a tag: the error's kind, or past them for success.
fn encode(result: Result<Fields>, file: &File) -> io::Result<()> {
    let (tag, fields) = match result {
        Ok(fields) => (ERROR_KINDS.len(), fields),
        Err(Error::Fatal(text)) => (0, vec![text.into()]),
        Err(Error::Parse(text)) => (1, vec![text.into()]),
        Err(Error::Invalid(text)) => (2, vec![text.into()]),
        Err(Error::Unsupported(text)) => (3, vec![text.into()]),
        Err(Error::Pipeline(text)) => (4, vec![text.into()]),
        Err(other) => (5, vec![other.to_string().into()]),
    };
    let mut out = BufWriter::new(file);
    out.write_all(&fields.len().to_ne_bytes())?;
    for field in fields {
        out.write_all(&field.len().to_ne_bytes())?;
        out.write_all(&field)?;
    }
    out.write_all(&[tag as u8])?;
    out.flush()
}

/// `None` if the reply is cut short.
fn decode(mut reply: &[u8]) -> Option<(u8, Fields)> {
    fn number(reply: &mut &[u8]) -> Option<usize> {
        Some(usize::from_ne_bytes(reply.split_off(..size_of::<usize>())?.try_into().ok()?))
    }
    let mut fields = Vec::new();
    for _ in 0..number(&mut reply)? {
        let length = number(&mut reply)?;
        fields.push(reply.split_off(..length)?.to_vec());
    }
    Some((*reply.first()?, fields))
}

fn read(mut file: File) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let done = file.rewind().and_then(|()| file.read_to_end(&mut bytes));
    done.map(|_| bytes).map_err(Error::system("read a child process's reply"))
}

/// The error for a child that ended without a reply.
fn death(status: i32, stderr: &str) -> Error {
    let lines: Vec<_> = stderr.lines().filter(|line| !line.starts_with("remark: ")).collect();
    let last_words = lines.join("\n");
    if !libc::WIFSIGNALED(status) && !last_words.is_empty() {
        return Error::Reported(last_words.trim_start_matches("error: ").to_owned());
    }
    let signal = libc::WTERMSIG(status);
    let cause = match CRASHES.iter().find(|&&(crash, _)| crash == signal) {
        Some((_, name)) => (*name).to_owned(),
        None if libc::WIFSIGNALED(status) => format!("signal {signal}"),
        None => "its process ended without a result".to_owned(),
    };
    Error::Crashed(format!("{cause}\n{last_words}").trim_end().to_owned())
}
