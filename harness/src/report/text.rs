//! The words of cases and drivers, made fit to show.

use std::borrow::Cow;

/// `text` with an escape for each character that XML forbids, that shows as nothing or that turns text around.
pub(super) fn visible(text: &str) -> Cow<'_, str> {
    let is_hidden = |character: char| {
        character.is_control() && !"\n\t".contains(character)
            || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(is_hidden) {
        return text.into();
    }
    let mut shown = String::new();
    for character in text.replace("\r\n", "\n").chars() {
        if is_hidden(character) { shown.extend(character.escape_unicode()) } else { shown.push(character) }
    }
    shown.into()
}

/// At most `most` bytes from the start of `text`, and an ellipsis if there is more.
pub(super) fn shortened(text: &str, most: usize) -> Cow<'_, str> {
    match (0..=most).rev().find(|&end| text.is_char_boundary(end)).filter(|_| text.len() > most) {
        Some(end) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}
