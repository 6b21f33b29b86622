//! The big-endian fields of the ISO and ANSI biometric standards.

/// What is left of a file. Each method takes from its front, or gives `None` if it is too short.
#[derive(Clone, Copy, Debug)]
pub struct Fields<'a>(pub &'a [u8]);

impl<'a> Fields<'a> {
    /// The next `len` bytes.
    pub fn bytes(&mut self, len: usize) -> Option<&'a [u8]> {
        self.0.split_off(..len)
    }

    /// The next byte.
    pub fn u8(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    /// The next two.
    pub fn u16(&mut self) -> Option<u16> {
        Some(u16::from_be_bytes([self.u8()?, self.u8()?]))
    }

    /// The next four, which are a length.
    pub fn length(&mut self) -> Option<usize> {
        usize::try_from(u32::from(self.u16()?) << 16 | u32::from(self.u16()?)).ok()
    }

    /// The rest of a block whose first four bytes give its whole length.
    pub fn block(&mut self) -> Option<Self> {
        let len = self.length()?.checked_sub(4)?;
        self.bytes(len).map(Self)
    }

    /// Passes over what opens a representation in the 2011 editions of ISO/IEC 19794: the time,
    /// the device, the quality scores and, in a `certified` record, the certificates.
    pub fn skip_capture(&mut self, certified: bool) -> Option<()> {
        self.bytes(14)?;
        let scores = self.u8()?;
        self.bytes(5 * usize::from(scores))?;
        let certificates = if certified { self.u8()? } else { 0 };
        self.bytes(3 * usize::from(certificates)).map(drop)
    }
}
