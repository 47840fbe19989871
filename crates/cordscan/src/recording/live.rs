//! A recording as it arrives on standard input or over TCP.
//!
//! However it ends, the reader sees whole frames or lines and then an ordinary end, so that all that
//! has arrived is inspected. How it ended is kept beside that.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use cordscan_inspect::Break;
use socket2::{SockRef, TcpKeepalive};

use crate::error::{Error, Result, invalid};

/// What may wait to be inspected: so many reads of so many bytes.
const QUEUE: (usize, usize) = (256, 1 << 16);
/// A line that is longer than this is handed on, to be refused.
const MAX_HELD: usize = 1 << 23;
/// After this long a silence, the sender's machine is asked whether it is still there.
const KEEPALIVE: Duration = Duration::from_secs(10);

/// Once a stream has ended: whether that was before its time.
pub(super) type End = Arc<OnceLock<Option<Break>>>;

/// A recording that is still being made, for [`Recording::live`](crate::Recording::live).
pub struct Live {
    pub(super) name: PathBuf,
    pub(super) end: End,
    /// The bytes of a frame, or 1 once the stream has shown that it isn't plain text.
    pub(super) frame: Option<usize>,
    stop: Arc<AtomicBool>,
    arrivals: Receiver<io::Result<Vec<u8>>>,
    /// What has arrived. The part before `whole` is whole frames or lines, and is read up to `read`.
    bytes: Vec<u8>,
    whole: usize,
    read: usize,
    /// Whether text may end without a line end, as a file that is piped in may.
    piped: bool,
    saved: Option<File>,
}

impl Live {
    /// How long a sender may be silent, unless the caller says otherwise.
    pub const TIMEOUT: Duration = Duration::from_secs(60);

    /// What a TCP server sends, until it closes or is silent for [`Live::TIMEOUT`]. `address` is `HOST:PORT`.
    pub fn connect(address: &str) -> Result<Self> {
        Self::connect_with_timeout(address, Self::TIMEOUT)
    }

    /// The same, with another limit on its silence and on the wait for it to answer.
    pub fn connect_with_timeout(address: &str, timeout: Duration) -> Result<Self> {
        let connect = || {
            let mut socket = Err(ErrorKind::NotFound.into());
            for one in address.to_socket_addrs()? {
                socket = socket.or_else(|_| TcpStream::connect_timeout(&one, timeout));
            }
            let socket: TcpStream = socket?;
            socket.set_read_timeout(Some(timeout))?;
            SockRef::from(&socket).set_tcp_keepalive(&TcpKeepalive::new().with_time(KEEPALIVE))?;
            io::Result::Ok(socket)
        };
        let socket = connect().map_err(|cause| invalid!("{address}: can't connect: {cause}"))?;
        Ok(Self { piped: false, ..Self::pipe(address, socket) })
    }

    /// What a pipe gives, such as standard input. A thread of its own keeps it flowing.
    pub fn pipe(name: impl Into<PathBuf>, mut source: impl Read + Send + 'static) -> Self {
        let (sender, arrivals) = sync_channel(QUEUE.0);
        let stop = Arc::new(AtomicBool::new(false));
        let stopping = Arc::clone(&stop);
        std::thread::spawn(move || {
            let mut buffer = vec![0; QUEUE.1];
            while !stopping.load(Ordering::SeqCst) {
                let arrival = match source.read(&mut buffer) {
                    Ok(0) => return,
                    Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                    read => read.map(|count| buffer[..count].to_vec()),
                };
                let failed = arrival.is_err();
                if sender.send(arrival).is_err() || failed {
                    return;
                }
            }
        });
        let (name, end, bytes) = (name.into(), End::default(), Vec::new());
        Self {
            name,
            end,
            frame: None,
            stop,
            arrivals,
            bytes,
            whole: 0,
            read: 0,
            piped: true,
            saved: None,
        }
    }

    /// Keeps the whole frames or lines in a new file. They are written as they arrive, so that even
    /// a crash keeps them.
    pub fn saving(self, path: &Path) -> Result<Self> {
        let file = File::create_new(path)
            .map_err(|cause| Error::Write { path: path.to_owned(), cause })?;
        Ok(Self { saved: Some(file), ..self })
    }

    /// Setting this, from any thread, ends the recording as [`Break::Interrupted`].
    pub fn stop_flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.stop)
    }

    /// Waits for more, or for the end.
    fn receive(&mut self) {
        self.bytes.drain(..self.whole);
        (self.whole, self.read) = (0, 0);
        let mut end = match self.arrivals.recv_timeout(Duration::from_millis(100)) {
            Ok(Ok(arrived)) => {
                self.take(&arrived);
                None
            }
            Err(_) if self.stop.load(Ordering::SeqCst) => Some(Some(Break::Interrupted)),
            Err(RecvTimeoutError::Timeout) => None,
            Ok(Err(error))
                if !self.piped
                    && matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) =>
            {
                Some(Some(Break::Dropped(
                    "the sender was silent for too long; --timeout sets how long".into(),
                )))
            }
            Ok(Err(error)) => Some(Some(Break::Dropped(error.to_string()))),
            Err(RecvTimeoutError::Disconnected)
                if self.bytes.is_empty() || (self.piped && self.frame.is_none()) =>
            {
                self.whole = self.bytes.len();
                Some(None)
            }
            Err(RecvTimeoutError::Disconnected) => {
                let unit = if self.frame.is_some() { "frame" } else { "line" };
                Some(Some(Break::Dropped(format!(
                    "it ended {} bytes into a {unit}",
                    self.bytes.len()
                ))))
            }
        };
        if let Some(Err(error)) =
            self.saved.as_mut().map(|file| file.write_all(&self.bytes[..self.whole]))
        {
            end = Some(Some(Break::Dropped(format!("the samples can't be saved: {error}"))));
        }
        if let Some(end) = end {
            self.end.get_or_init(|| end);
        }
    }

    fn take(&mut self, arrived: &[u8]) {
        self.bytes.extend_from_slice(arrived);
        if self.frame.is_none() && (arrived.contains(&0) || self.bytes.len() > MAX_HELD) {
            self.frame = Some(1);
        }
        let after = |at: usize| self.bytes.len() - arrived.len() + at + 1;
        self.whole = match self.frame {
            Some(frame) => self.bytes.len() / frame * frame,
            None => arrived.iter().rposition(|byte| b"\r\n".contains(byte)).map_or(0, after),
        };
    }
}

impl Read for Live {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.read == self.whole && self.end.get().is_none() {
            self.receive();
        }
        let count = (&self.bytes[self.read..self.whole]).read(out)?;
        self.read += count;
        Ok(count)
    }
}
