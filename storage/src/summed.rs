//! Streams that end in the CRC-32 (little-endian) of all that comes before it.

use std::io::{self, BufWriter, Read, Write};

/// Large enough that a system call costs nothing beside the bytes it moves.
pub(crate) const BUFFER_BYTES: usize = 256 << 10;

/// A reader or writer that sums the bytes which pass through it.
pub(crate) struct Summed<T> {
    inner: T,
    sum: crc32fast::Hasher,
}

impl<T> Summed<T> {
    pub fn new(inner: T) -> Self {
        Self { inner, sum: crc32fast::Hasher::new() }
    }
}

/// A buffered writer, to be ended with [`seal`].
pub(crate) fn writer<W: Write>(out: W) -> BufWriter<Summed<W>> {
    BufWriter::with_capacity(BUFFER_BYTES, Summed::new(out))
}

/// Ends the stream with its checksum.
pub(crate) fn seal(out: BufWriter<Summed<impl Write>>) -> io::Result<()> {
    let Summed { mut inner, sum } = out.into_inner().map_err(io::IntoInnerError::into_error)?;
    inner.write_all(&sum.finalize().to_le_bytes())?;
    inner.flush()
}

impl<R: Read> Summed<R> {
    pub fn array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// Whether what is left is exactly the checksum of what has been read.
    pub fn verify(self) -> io::Result<bool> {
        let mut rest = Vec::new();
        self.inner.take(5).read_to_end(&mut rest)?;
        Ok(rest == self.sum.finalize().to_le_bytes())
    }
}

impl<R: Read> Read for Summed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.sum.update(&buffer[..count]);
        Ok(count)
    }
}

impl<W: Write> Write for Summed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.inner.write(bytes)?;
        self.sum.update(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
