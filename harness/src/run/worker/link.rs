//! A worker's connection to the runner, which it never outlives.

use std::fs::File;
use std::io::{self, BufReader};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;

use crate::run::protocol::{self, Reply, Request};
use crate::run::results::Role;

/// The sending half.
#[derive(Clone)]
pub(super) struct Link(Arc<Mutex<UnixStream>>);

impl Link {
    /// Takes the socket from standard input, where a driver or a child process might read it.
    pub fn open() -> io::Result<(Self, mpsc::Receiver<Request>)> {
        let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
        socket.peer_addr()?;
        let nothing = File::open("/dev/null")?;
        // SAFETY: both descriptors are open, and standard input has no other user yet.
        if unsafe { libc::dup2(nothing.as_raw_fd(), libc::STDIN_FILENO) } < 0 {
            return Err(io::Error::last_os_error());
        }

        // Reading on a thread notices the runner's death even while the driver hangs.
        let (sender, requests) = mpsc::channel();
        let mut reader = BufReader::new(socket.try_clone()?);
        thread::Builder::new().spawn(move || {
            while let Ok((request, _)) = protocol::read(&mut reader) {
                let _ = sender.send(request);
            }
            // SAFETY: neither call takes pointers. The group with our own ID holds only us and our children.
            unsafe { libc::killpg(libc::getpid(), libc::SIGKILL) };
        })?;
        Ok((Self(Arc::new(Mutex::new(socket))), requests))
    }

    pub fn send(&self, reply: &Reply) {
        self.write(reply, &[]);
    }

    pub fn send_file(&self, name: String, role: Role, bytes: &[u8]) {
        self.write(&Reply::File(name, role), bytes);
    }

    fn write(&self, reply: &Reply, attachment: &[u8]) {
        // An error means that the runner has gone, and the reading thread is about to end this process.
        let _ = protocol::write(&*self.0.lock().unwrap_or_else(PoisonError::into_inner), reply, attachment);
    }
}
