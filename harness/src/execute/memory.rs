//! Where each buffer's current contents are. Bytes move only when something needs them somewhere else.

use std::borrow::Cow;

use crate::engine::{EngineError, Place, Readback, Session};
use crate::script::{Buffer, BufferId, Script, Usage};

/// A script's buffer has up to three copies, of which at least one is current.
struct Copies<'a> {
    /// Shorter than the buffer until the host first needs it.
    bytes: Cow<'a, [u8]>,
    on_host: bool,
    in_buffer: bool,
    in_image: bool,
}

pub(super) struct Memory<'a> {
    script: &'a Script,
    buffers: Vec<Copies<'a>>,
}

impl<'a> Memory<'a> {
    pub fn new(script: &'a Script) -> Self {
        let copies = |buffer: &'a Buffer| {
            // Engines start with zeros. Nothing can be copied to a multisampled image.
            let ready = buffer.is_multisampled() || buffer.data.iter().all(|&byte| byte == 0);
            Copies { bytes: Cow::Borrowed(&buffer.data), on_host: true, in_buffer: ready, in_image: ready }
        };
        Self { script, buffers: script.buffers.iter().map(copies).collect() }
    }

    /// The contents of a buffer that has been [fetched](Self::fetch) since the device last wrote it.
    pub fn host(&self, id: BufferId) -> &[u8] {
        &self.buffers[id.0].bytes
    }

    /// Like [`host`](Self::host), as the buffer's last use.
    pub fn take(&mut self, id: BufferId) -> Vec<u8> {
        std::mem::take(&mut self.buffers[id.0].bytes).into_owned()
    }

    /// Brings buffers to the host, in one read.
    pub fn fetch(&mut self, ids: &[BufferId], session: &mut dyn Session) -> Result<(), EngineError> {
        let mut requests = Vec::new();
        for (index, copies) in self.buffers.iter_mut().enumerate().filter(|(index, _)| ids.contains(&BufferId(*index)))
        {
            let (id, buffer) = (BufferId(index), &self.script.buffers[index]);
            if !copies.on_host && matches!(copies.bytes, Cow::Borrowed(_)) {
                copies.bytes = vec![0; buffer.size].into();
            } else if copies.bytes.len() < buffer.size {
                copies.bytes.to_mut().resize(buffer.size, 0);
            }
            if std::mem::replace(&mut copies.on_host, true) {
                continue;
            }
            let mut rest = copies.bytes.to_mut().as_mut_slice();
            if copies.in_buffer {
                requests.push(Readback { place: Place::Buffer(id), bytes: rest });
                continue;
            }
            for (plane, range) in buffer.planes() {
                let (bytes, after) = rest.split_at_mut(range.len());
                requests.push(Readback { place: Place::Image(id, plane), bytes });
                rest = after;
            }
        }
        if requests.is_empty() { Ok(()) } else { session.read(&mut requests) }
    }

    /// Overwrites part of a buffer.
    pub fn write(
        &mut self,
        id: BufferId,
        offset: usize,
        bytes: &[u8],
        session: &mut dyn Session,
    ) -> Result<(), EngineError> {
        self.fetch(&[id], session)?;
        let copies = &mut self.buffers[id.0];
        let range = offset..offset + bytes.len();
        if copies.bytes[range.clone()] != *bytes {
            copies.bytes.to_mut()[range].copy_from_slice(bytes);
            (copies.in_buffer, copies.in_image) = (false, false);
        }
        Ok(())
    }

    /// Brings buffers to the device for a command, and notes which of them it may change.
    pub fn prepare(&mut self, uses: &[(BufferId, Usage)], session: &mut dyn Session) -> Result<(), EngineError> {
        for &(id, usage) in uses {
            let (copies, linear) = (&self.buffers[id.0], usage.intersects(Usage::LINEAR));
            if if linear { copies.in_buffer } else { copies.in_image } {
                continue;
            }
            self.fetch(&[id], session)?;
            let copies = &mut self.buffers[id.0];
            if linear {
                session.write(Place::Buffer(id), &copies.bytes)?;
                copies.in_buffer = true;
            } else {
                for (plane, range) in self.script[id].planes() {
                    session.write(Place::Image(id, plane), &copies.bytes[range])?;
                }
                copies.in_image = true;
            }
        }
        for &(id, usage) in uses.iter().filter(|(_, usage)| usage.intersects(Usage::WRITABLE)) {
            let (copies, linear) = (&mut self.buffers[id.0], usage.intersects(Usage::LINEAR));
            (copies.on_host, copies.in_buffer, copies.in_image) = (false, linear, !linear);
        }
        Ok(())
    }
}
