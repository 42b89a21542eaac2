//! A network that fails: a proxy on loopback between one checkout and the server.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    None,
    /// Nothing passes, not even that a side has closed.
    Silence,
    /// The same, from the next commit on.
    SilenceAtCommit,
    /// The connection breaks at the commit after this many others, before or after the server has it.
    AtCommit {
        skip: usize,
        delivered: bool,
    },
}

pub struct Proxy {
    pub url: String,
    fault: Arc<Mutex<Fault>>,
}

impl Proxy {
    pub fn before(url: &str) -> Proxy {
        let server = url.rsplit_once('@').unwrap().1.split_once('/').unwrap().0.to_owned();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("{}?sslmode=disable", url.replace(&server, &listener.local_addr().unwrap().to_string()));
        let proxy = Proxy { url, fault: Arc::new(Mutex::new(Fault::None)) };
        let fault = proxy.fault.clone();
        std::thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let far = TcpStream::connect(&server).unwrap();
                for (from, to, upward) in
                    [(near.try_clone().unwrap(), far.try_clone().unwrap(), true), (far, near, false)]
                {
                    let fault = fault.clone();
                    std::thread::spawn(move || carry(from, to, upward, &fault));
                }
            }
        });
        proxy
    }

    /// Returns the fault before it. One at a commit is gone once it has struck.
    pub fn set(&self, fault: Fault) -> Fault {
        std::mem::replace(&mut self.fault.lock().unwrap(), fault)
    }
}

fn carry(mut from: TcpStream, mut to: TcpStream, upward: bool, fault: &Mutex<Fault>) {
    let mut buffer = [0; 65_536];
    let _ = to.set_nodelay(true);
    loop {
        let length = from.read(&mut buffer).unwrap_or(0);
        let mut passing = &buffer[..length];
        if upward && passing.windows(7).any(|word| word == b"COMMIT\0") {
            let mut fault = fault.lock().unwrap();
            match *fault {
                Fault::AtCommit { skip: 0, delivered } => {
                    *fault = Fault::None;
                    let _ = from.shutdown(Shutdown::Both);
                    passing = if delivered { passing } else { &[] };
                }
                Fault::AtCommit { skip, delivered } => *fault = Fault::AtCommit { skip: skip - 1, delivered },
                Fault::SilenceAtCommit => *fault = Fault::Silence,
                Fault::None | Fault::Silence => {}
            }
        }
        while *fault.lock().unwrap() == Fault::Silence {
            std::thread::sleep(Duration::from_millis(20));
        }
        if passing.is_empty() || to.write_all(passing).is_err() {
            break;
        }
    }
    let _ = to.shutdown(Shutdown::Write);
    // Closing with unread answers would reset the connection, and the server might never read the commit.
    let _ = std::io::copy(&mut from, &mut std::io::sink());
}
