//! Outputs as files that can be read back without their case, for measuring how far a later run has drifted.

use super::{Output, ReferenceError, picture, text};
use crate::format::{Field, Layout, Numeric, Scalar, read_png};

impl Output {
    /// The name and contents of such a file. It is a PNG file only if its samples are the channels' own integers.
    pub fn to_kept(&self) -> Result<(String, Vec<u8>), ReferenceError> {
        let has_only = |bits| {
            let is_sample = |it: Scalar| it.bits == bits && matches!(it.numeric, Numeric::Unorm | Numeric::Srgb);
            self.layout.fields.iter().all(|field| is_sample(field.scalar))
        };
        let (extension, bytes) = if self.size.is_some() && (has_only(8) || has_only(16)) {
            ("png", picture::encode(self, picture::Use::Evidence)?)
        } else {
            ("txt", text::encode(self).into_bytes())
        };
        Ok((format!("{}.output.{extension}", self.file_stem()), bytes))
    }

    /// Reads what [`to_kept`](Self::to_kept) wrote. It has no name and no format.
    pub fn from_kept(file: &[u8]) -> Result<Self, ReferenceError> {
        let blank = |layout| Self { name: String::new(), layout, format: None, size: None, bytes: Vec::new() };
        if let Some(scalars) = text::scalars(file) {
            let like = blank(packed(scalars));
            return text::decode(&like, file).map(|(size, bytes)| Self { size, bytes, ..like });
        }
        let picture = read_png(file)?;
        let channels = picture.color().channel_count();
        let scalar = Scalar { numeric: Numeric::Unorm, bits: 8 * (picture.color().bytes_per_pixel() / channels) };
        let like = blank(packed(vec![scalar; channels.into()]));
        Ok(Self { size: Some([picture.width(), picture.height()]), bytes: picture.into_bytes(), ..like })
    }

    /// A PNG file that shows where this image and `other` differ, if they have one type and size.
    pub fn difference(&self, other: &Self) -> Option<Vec<u8>> {
        picture::difference(self, other)
    }
}

fn packed(scalars: Vec<Scalar>) -> Layout {
    let mut stride = 0;
    let field = |scalar: Scalar| {
        stride += scalar.size();
        Field { scalar, bit_offset: 8 * (stride - scalar.size()), channel: None }
    };
    Layout { fields: scalars.into_iter().map(field).collect(), stride }
}
