//! TGSI, which has a statement on each line.

use super::Pass;
use crate::hunt::reduce::offer::{Flow, GO_ON, Offer};

pub(super) const PASSES: &[Pass] = &[
    ("comments", |text, offer| offer.all([0; 3], || [join(text.lines().map(code).filter(|it| !it.is_empty()))])),
    ("instructions", instructions),
    ("control flow", constructs),
    ("operands", moves),
    ("declarations", declarations),
];

/// Each opcode that opens a construct, with the one that closes it.
const CONSTRUCTS: [(&str, &str); 5] =
    [("IF", "ENDIF"), ("UIF", "ENDIF"), ("BGNLOOP", "ENDLOOP"), ("SWITCH", "ENDSWITCH"), ("BGNSUB", "ENDSUB")];

fn code(line: &str) -> &str {
    line.split(['#', ';', '/']).next().unwrap_or_default().trim_end()
}

fn join<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    lines.into_iter().flat_map(|line| [line, "\n"]).collect()
}

/// A line's first word after its number, in capitals, and the rest.
fn opcode(line: &str) -> (String, &str) {
    let line = code(line).trim_start_matches(|letter: char| letter.is_ascii_digit() || ": \t".contains(letter));
    let end = line.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(line.len());
    (line[..end].to_ascii_uppercase(), &line[end..])
}

fn without(lines: &[&str], is_gone: impl Fn(usize) -> bool) -> String {
    join((0..lines.len()).filter(|&index| !is_gone(index)).map(|index| lines[index]))
}

fn instructions(text: &str, offer: &mut Offer<'_, String>) -> Flow {
    let lines = Vec::from_iter(text.lines());
    let is_plain = |&index: &usize| {
        let (opcode, _) = opcode(lines[index]);
        !["", "DCL", "IMM", "PROPERTY", "END", "ELSE"].contains(&&*opcode)
            && CONSTRUCTS.iter().all(|&(opening, closing)| opcode != opening && opcode != closing)
    };
    let places = Vec::from_iter((1..lines.len()).filter(is_plain));
    offer.runs(0, places.len(), |run| [without(&lines, |index| places[run.clone()].binary_search(&index).is_ok())])
}

/// Removes a construct, or keeps just one of its branches.
fn constructs(text: &str, offer: &mut Offer<'_, String>) -> Flow {
    let lines = Vec::from_iter(text.lines());
    let (mut open, mut found) = (Vec::<Vec<usize>>::new(), Vec::new());
    for (index, (opcode, _)) in lines.iter().map(|line| opcode(line)).enumerate() {
        if CONSTRUCTS.iter().any(|pair| pair.0 == opcode) {
            open.push(vec![index]);
        } else if opcode == "ELSE" {
            open.last_mut().into_iter().for_each(|marks| marks.push(index));
        } else if CONSTRUCTS.iter().any(|pair| pair.1 == opcode) {
            found.extend(open.pop().map(|marks| [marks, vec![index]].concat()));
        }
    }
    found.sort();
    found.iter().try_for_each(|marks| {
        let whole = marks[0]..=marks[marks.len() - 1];
        let kept = std::iter::once(0..0).chain(marks.windows(2).map(|pair| pair[0] + 1..pair[1]));
        offer
            .all([marks[0], 0, 0], || kept.map(|kept| without(&lines, |at| whole.contains(&at) && !kept.contains(&at))))
    })
}

/// Has an instruction copy one of its sources.
fn moves(text: &str, offer: &mut Offer<'_, String>) -> Flow {
    let lines = Vec::from_iter(text.lines());
    for (index, (opcode, rest)) in lines.iter().map(|line| opcode(line)).enumerate() {
        let Some((destination, sources)) = rest.split_once(',').filter(|_| !["MOV", "DCL", "IMM"].contains(&&*opcode))
        else {
            continue;
        };
        let copy = |source| {
            let line = format!("MOV{destination},{source}");
            join(lines[..index].iter().copied().chain([&*line]).chain(lines[index + 1..].iter().copied()))
        };
        offer.all([index, 0, 0], || sources.split(',').map(copy))?;
    }
    GO_ON
}

/// Immediates are numbered without gaps, so those after one that goes move down.
fn declarations(text: &str, offer: &mut Offer<'_, String>) -> Flow {
    let lines = Vec::from_iter(text.lines());
    let immediates = Vec::from_iter((0..lines.len()).filter(|&index| opcode(lines[index]).0 == "IMM"));
    for index in (0..lines.len()).rev().filter(|&index| ["DCL", "IMM"].contains(&&*opcode(lines[index]).0)) {
        offer.all([lines.len() - index, 0, 0], || {
            let mut text = without(&lines, |at| at == index);
            let Ok(number) = immediates.binary_search(&index) else { return Some(text) };
            for name in ["IMM", "imm"] {
                if text.contains(&format!("{name}[{number}]")) {
                    return None;
                }
                for later in number + 1..immediates.len() {
                    text = text.replace(&format!("{name}[{later}]"), &format!("{name}[{}]", later - 1));
                }
            }
            Some(text)
        })?;
    }
    GO_ON
}
