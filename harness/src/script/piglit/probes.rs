//! The probes of pixels.

use super::Parser;
use crate::script::opengl::{Action, Framebuffer};
use crate::script::tokens::Tokens;
use crate::script::{Margin, Parsed, PixelProbe, require};

impl Parser {
    pub(super) fn probe(&mut self, word: &str, tokens: &mut Tokens<'_>) -> Parsed {
        let is_relative = word == "relative";
        if is_relative {
            tokens.expect("probe")?;
        }
        let action = if let Some(action) = self.buffer_probe(tokens)? {
            action
        } else if tokens.accept("depth") {
            require!(self.case.has_depth && self.read_from == Framebuffer::Window, "there is no depth buffer to probe");
            Action::ProbeDepth { pixel: self.area(tokens, is_relative, false)?.0, depth: tokens.floats::<1>()?[0] }
        } else {
            self.color_probe(tokens, is_relative)?
        };
        self.push(action);
        Ok(())
    }

    fn color_probe(&self, tokens: &mut Tokens<'_>, is_relative: bool) -> Parsed<Action> {
        let [only_warns, is_whole, is_rectangle] = ["warn", "all", "rect"].map(|word| tokens.accept(word));
        let has_alpha = tokens.choice(&[("rgb", false), ("rgba", true)])?;
        let is_integer = tokens.accept("int");
        let (origin, size) = if is_whole {
            ([0, 0], self.size_of(&self.read_from))
        } else {
            self.area(tokens, is_relative, is_rectangle)?
        };
        let channel = |tokens: &mut Tokens<'_>| match is_integer {
            true => tokens.integer::<i32>("an integer").map(f64::from),
            false => Ok(tokens.floats::<1>()?[0].into()),
        };
        let color = tokens.array(channel)?;
        let alpha = has_alpha.then(|| channel(tokens)).transpose()?;
        let margins = self.margins().map(|margin| Margin::Absolute(if is_integer { 0.0 } else { margin }));
        let meaning = if only_warns { "piglit only warns of this" } else { "" }.to_owned();
        Ok(Action::Probe { pixels: PixelProbe { origin, size, color, alpha, margins }, meaning })
    }

    /// Tolerances, a little wider than written so that a level which is exactly that far away passes.
    fn margins(&self) -> [f64; 4] {
        self.tolerance.map(|tolerance| f64::from(tolerance) * (1.0 + 1e-5))
    }

    /// Reads the origin and size of a pixel or a rectangle.
    fn area(&self, tokens: &mut Tokens<'_>, is_relative: bool, is_rectangle: bool) -> Parsed<([u32; 2], [u32; 2])> {
        let whole = self.size_of(&self.read_from);
        let mut pair = || -> Parsed<[u32; 2]> {
            let values = tokens.floats::<2>()?;
            require!(values.iter().all(|&value| value >= 0.0), "a probe's position and size cannot be negative");
            Ok([0, 1].map(|axis| (values[axis] * if is_relative { whole[axis] as f32 } else { 1.0 }) as u32))
        };
        let (origin, size) = match pair()? {
            origin if is_rectangle => (origin, pair()?),
            origin if is_relative => ([0, 1].map(|axis| origin[axis].min(whole[axis] - 1)), [1, 1]),
            origin => (origin, [1, 1]),
        };
        let ([x, y], [width, height]) = (origin, size);
        require!(
            x.saturating_add(width) <= whole[0] && y.saturating_add(height) <= whole[1],
            "the {width}x{height} rectangle at ({x}, {y}) reaches outside the framebuffer, which is {}x{}",
            whole[0],
            whole[1]
        );
        require!(width > 0 && height > 0, "the rectangle holds no pixels");
        Ok((origin, size))
    }
}
