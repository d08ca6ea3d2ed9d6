//! Asks the text emitters to say which of the author's lines each statement came from.

use crate::ir::{Module, SourceLine};

/// The lines are those of SPIR-V's `OpLine`, or else those of the text that the module was compiled from.
pub fn show_lines(module: &mut Module) {
    let source = &mut module.source;
    source.shows_lines = true;
    if !source.lines.is_empty() {
        return;
    }
    for (index, (start, name)) in source.files.iter().enumerate() {
        let (file, end) = (Some(module.names.intern(name)), source.files.get(index + 1).map(|next| next.0));
        let later = &source.line_starts[source.line_starts.partition_point(|line| line <= start)..];
        let starts = [start].into_iter().chain(later.iter().take_while(|&&line| end.is_none_or(|end| line < end)));
        source.lines.extend(starts.zip(1..).map(|(&start, line)| SourceLine { start, file, line }));
    }
}
