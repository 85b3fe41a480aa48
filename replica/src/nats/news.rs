//! An empty message that tells the other replicas to look at the log. One that is lost only makes them look later.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use bytes::Bytes;
use futures_util::StreamExt;
use parking_lot::Mutex;

use super::link::Link;

pub struct News {
    link: Arc<Link>,
    subject: String,
    heard: Mutex<mpsc::Receiver<()>>,
}

impl News {
    pub fn listen(link: Arc<Link>, name: &str) -> Self {
        let (subject, (hear, heard)) = (format!("tagweave.{name}.news"), mpsc::sync_channel(1));
        let (client, listened) = (link.client.clone(), subject.clone());
        link.runtime.spawn(async move {
            let mut messages = client.subscribe(listened).await.ok()?;
            loop {
                messages.next().await?;
                // One waiting signal stands for any number.
                if hear.try_send(()) == Err(mpsc::TrySendError::Disconnected(())) {
                    return Some(());
                }
            }
        });
        Self { link, subject, heard: Mutex::new(heard) }
    }

    pub fn tell(&self) {
        let (client, subject) = (self.link.client.clone(), self.subject.clone());
        self.link.runtime.spawn(async move { client.publish(subject, Bytes::new()).await });
    }

    pub fn wait(&self, longest: Duration) {
        if self.heard.lock().recv_timeout(longest) == Err(mpsc::RecvTimeoutError::Disconnected) {
            std::thread::sleep(longest);
        }
    }
}
