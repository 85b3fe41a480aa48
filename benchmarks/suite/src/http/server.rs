//! `tagweave serve` as a child process.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, bail};

use super::client::Address;
use crate::report::{Figures, Measure};
use crate::{Bench, binary, system};

/// How often a starting server is asked whether it is ready.
const POLL: Duration = Duration::from_millis(5);

/// Dropping it kills the process.
pub struct Server {
    child: Child,
    log: PathBuf,
    pub address: Address,
}

impl Server {
    /// Returns once it is ready.
    pub fn start(bench: &Bench, data: &Path) -> Result<Self> {
        let (log, key) = (bench.folder.root.join("server.log"), format!("{:032x}", rand::random::<u128>()));
        let mut command = binary::plain(&bench.options.binary);
        command.args(["serve", "--listen", "127.0.0.1:0", "--clock", "events", "--data"]).arg(data);
        let child = command.env("TAGWEAVE_API_KEY", &key).stdout(Stdio::null()).stderr(File::create(&log)?).spawn()?;
        let mut server = Self { child, log, address: Address { port: 0, key } };

        server.address.port = server.wait_for(|server| Ok(port_in(&fs::read_to_string(&server.log)?)))?;
        let (mut connection, ready) = (server.address.connect()?, server.address.get("/ready"));
        server.wait_for(|_| {
            let reply = connection.send(&ready)?;
            (!reply.is_refusal()).then(|| reply.ok().map(drop)).transpose()
        })?;
        Ok(server)
    }

    fn wait_for<T>(&mut self, mut look: impl FnMut(&Self) -> Result<Option<T>>) -> Result<T> {
        loop {
            self.check()?;
            if let Some(found) = look(self)? {
                return Ok(found);
            }
            sleep(POLL);
        }
    }

    /// Fails if the server has ended.
    pub fn check(&mut self) -> Result<()> {
        let Some(status) = self.child.try_wait()? else { return Ok(()) };
        let log = fs::read_to_string(&self.log)?;
        bail!("the server ended with {status}, after: {}", log.lines().last().unwrap_or_default())
    }

    /// The figures, and the server's memory at this moment.
    pub fn with_memory(&self, figures: Figures) -> Result<Figures> {
        let (resident, peak) = system::memory(self.child.id())?;
        Ok(figures.and([(Measure::ResidentMb, resident), (Measure::PeakMb, peak)]))
    }

    pub fn cpu_seconds(&self) -> Result<f64> {
        system::cpu_seconds(self.child.id())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn port_in(log: &str) -> Option<u16> {
    let (_, rest) = log.split_once("http://127.0.0.1:")?;
    rest.split_once(|c: char| !c.is_ascii_digit())?.0.parse().ok()
}
