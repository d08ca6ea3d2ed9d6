//! Keeps the generated shaders in a folder, with the modules that glslang and `spirv-opt` make of them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use crate::inputs::Inputs;
use crate::shapes::{self, Shape};

/// Each shape at a tenth of its full size and then at that size, with a name for it.
fn sized<T>(shapes: &[Shape<T>]) -> impl Iterator<Item = (String, T)> {
    let sizes = shapes.iter().flat_map(|shape| [shape.full_size / 10, shape.full_size].map(|size| (shape, size)));
    sizes.map(|(shape, size)| (format!("{}.{size}", shape.name), (shape.write)(size)))
}

/// Leaves the file alone if it has that text, so that what was made of it stays the newer.
fn keep(folder: &Path, name: &str, extension: &str, text: &str) -> io::Result<PathBuf> {
    let path = folder.join(format!("{name}.{extension}"));
    if !fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
        fs::write(&path, text)?;
    }
    Ok(path)
}

/// Runs a tool on `source`, unless its output is already the newer.
fn make(source: &Path, extension: &str, tool: &str, option: &str) -> io::Result<PathBuf> {
    let (path, time) = (source.with_extension(extension), |path: &Path| path.metadata()?.modified());
    if time(&path).ok() < Some(time(source)?) {
        let output = Command::new(tool).arg(option).arg(source).arg("-o").arg(&path).output()?;
        if !output.status.success() {
            let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
            return Err(io::Error::other(format!("{tool} failed on {}: {log}", source.display())));
        }
    }
    Ok(path)
}

fn add_program(inputs: &mut Inputs, folder: &Path, name: String, [vertex, fragment]: [String; 2]) -> io::Result<()> {
    let paths = [keep(folder, &name, "vert", &vertex)?, keep(folder, &name, "frag", &fragment)?];
    inputs.add_program(name, paths)
}

/// Inputs in twos, of which the second is ten times the first.
pub fn large(folder: &Path) -> io::Result<Inputs> {
    let (mut inputs, mut optimized) = (Inputs::default(), Vec::new());
    for (name, text) in sized(shapes::SHADERS) {
        let source = keep(folder, &name, "frag", &text)?;
        let module = make(&source, "spv", "glslangValidator", "-V")?;
        if shapes::OPTIMIZED.iter().any(|shape| name.starts_with(shape)) {
            optimized.push((format!("ssa-{name}"), make(&module, "ssa.spv", "spirv-opt", "--ssa-rewrite")?));
        }
        inputs.add_file(name.clone(), source)?;
        inputs.add_file(name, module)?;
    }
    optimized.into_iter().try_for_each(|(name, module)| inputs.add_file(name, module))?;
    for (name, text) in sized(shapes::TGSI) {
        inputs.add_file(name.clone(), keep(folder, &name, "tgsi", &text)?)?;
    }
    sized(shapes::PROGRAMS).try_for_each(|(name, texts)| add_program(&mut inputs, folder, name, texts))?;
    Ok(inputs)
}

/// Adds programs of an everyday size, which the folders of shaders lack.
pub fn add_small_programs(inputs: &mut Inputs, folder: &Path) -> io::Result<()> {
    for shape in shapes::PROGRAMS {
        for size in [4, 8, 16] {
            add_program(inputs, folder, format!("{}.{size}", shape.name), (shape.write)(size))?;
        }
    }
    Ok(())
}
