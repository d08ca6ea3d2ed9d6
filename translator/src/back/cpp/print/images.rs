//! Image operations, as chains of calls: `image.at(place).option(value).operation()`.

use super::Printer;
use super::types::scalar_names;
use crate::back::text::{Expressions, Precedence};
use crate::ir::{Dimension, Image, ImageArguments, ImageFlags, Op, Value};

impl Printer<'_> {
    pub(super) fn image_operation(&mut self, value: Value) {
        let module = self.module;
        let (ty, operands) = (module.type_of(value), module.operands(value));
        self.operand(operands[0], Precedence::Postfix);
        if let Some(arguments) = module.image_arguments(value) {
            return self.texel_operation(value, &arguments);
        }
        match module[value].op {
            Op::SampledImage => self.call(".with", &operands[1..]),
            Op::TexelPointer => {
                self.call(".at", &operands[1..2]);
                if !module.is_zero(operands[2]) {
                    self.call(".of_sample", &operands[2..]);
                }
                self.push(".cell()");
            }
            Op::ImageQuerySize | Op::ImageQuerySizeLod => {
                self.instance(".size", ty);
                self.arguments(&operands[1..]);
            }
            Op::ImageQueryLod => {
                self.call(".at", &operands[1..]);
                self.instance(".query_lod", ty);
                self.call_at(value, &[], &[], "");
            }
            Op::ImageQueryLevels => self.push(".levels()"),
            Op::ImageQuerySamples => self.push(".samples()"),
            _ => {}
        }
    }

    fn texel_operation(&mut self, value: Value, arguments: &ImageArguments) {
        let (op, ty) = (self.module[value].op, self.module[value].ty);
        self.call(".at", &[arguments.coordinate]);
        let options = [
            (".compare", arguments.reference),
            (".bias", arguments.bias),
            (if op == Op::ImageFetch { ".level" } else { ".lod" }, arguments.lod),
            (".offset", arguments.offset),
            (".of_sample", arguments.sample),
            (".minimum_lod", arguments.minimum_lod),
        ];
        for (name, operand) in options {
            operand.into_iter().for_each(|operand| self.call(name, &[operand]));
        }
        if let (Some(x), Some(y)) = (arguments.gradient_x, arguments.gradient_y) {
            self.call(".gradients", &[x, y]);
        }
        if arguments.flags.contains(ImageFlags::PROJECTIVE) {
            self.push(".project()");
        }
        match op {
            Op::ImageSample => self.instance(".sample", ty),
            Op::ImageGather => self.instance(".gather", ty),
            Op::ImageFetch => self.instance(".fetch", ty),
            Op::ImageRead => self.instance(".read", ty),
            _ => self.push(".write"),
        }
        let compared: &[&str] = if op == Op::ImageGather && arguments.component.is_none() { &["0"] } else { &[] };
        let rest: Vec<Value> =
            [arguments.texel, arguments.component, arguments.offsets].into_iter().flatten().collect();
        self.call_at(value, compared, &rest, "");
    }

    /// Writes the arguments of `bind_image` that describe an image.
    pub(super) fn image_type(&mut self, image: Image) {
        self.push(match image.dimension {
            Dimension::D1 => ", SP_1D, ",
            Dimension::D2 | Dimension::Rectangle | Dimension::Tile => ", SP_2D, ",
            Dimension::D3 => ", SP_3D, ",
            Dimension::Cube => ", SP_CUBE, ",
            Dimension::Buffer => ", SP_BUFFER, ",
            Dimension::Subpass => ", SP_SUBPASS, ",
        });
        self.push(scalar_names(image.texel)[1]);
        self.push(match (image.arrayed, image.multisampled) {
            (false, false) => "",
            (true, false) => ", SP_ARRAYED",
            (false, true) => ", SP_MULTISAMPLED",
            (true, true) => ", SP_ARRAYED | SP_MULTISAMPLED",
        });
    }
}
