//! Text that a regular expression matches.

use regex_syntax::hir::{Class, Hir, HirKind, Repetition};

use crate::cel::re2;

/// A class gives the first of these that it has.
const PLAIN: &str = "abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ";
/// Nested counts multiply.
const MOST_STEPS: usize = 20_000;

/// Matches of `pattern` that spell `word` where they can, and that are as short as can be; and the
/// same stretched to each of `lengths`. Each `round` makes other choices. Anchors and word
/// boundaries are passed over, so a sample has to be checked.
pub(super) fn samples(pattern: &str, word: &str, lengths: &[usize], round: usize) -> Vec<String> {
    let Ok(tree) = regex_syntax::parse(&re2::translate(pattern)) else {
        return Vec::new();
    };
    let sample = |word: &str, shortfall| {
        let mut sampler = Sampler {
            word: word.chars().collect(),
            position: 0,
            shortfall,
            seed: round as u64,
            steps: 0,
            text: String::new(),
        };
        sampler.write(&tree);
        sampler.text
    };
    let mut samples = Vec::new();
    for word in [word, ""] {
        let plain = sample(word, 0);
        let own = plain.chars().count();
        samples.push(plain);
        let longer = lengths.iter().filter(|length| **length > own);
        // A repeated group may not add up to the very length.
        samples.extend(longer.map(|length| sample(word, length - own + round % 4)));
    }
    samples
}

struct Sampler {
    word: Vec<char>,
    /// How many characters classes have given since the last literal.
    position: usize,
    /// Repetitions are to add this many characters.
    shortfall: usize,
    /// Zero stays zero, which always takes the first choice.
    seed: u64,
    steps: usize,
    text: String,
}

impl Sampler {
    fn write(&mut self, node: &Hir) {
        self.steps += 1;
        match node.kind() {
            _ if self.steps > MOST_STEPS => {}
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => {
                self.text += &String::from_utf8_lossy(&literal.0);
                self.position = 0;
            }
            HirKind::Class(class) => {
                let letter = self.next_of_word(class).filter(|_| self.seed == 0);
                let letter = letter.or_else(|| self.member(class));
                self.text.extend(letter);
                self.position += 1;
            }
            HirKind::Repetition(repetition) => self.repeat(repetition),
            HirKind::Capture(capture) => self.write(&capture.sub),
            HirKind::Concat(parts) => parts.iter().for_each(|part| self.write(part)),
            HirKind::Alternation(choices) => {
                let choice = self.choose(choices.len());
                self.write(&choices[choice]);
            }
        }
    }

    fn repeat(&mut self, Repetition { min, max, sub, .. }: &Repetition) {
        let least = *min as usize + self.choose(2);
        let width = match sub.kind() {
            HirKind::Class(_) => 1,
            _ => sub.properties().minimum_len().unwrap_or(0).max(1),
        };
        for count in 0..max.map_or(MOST_STEPS, |max| max as usize) {
            let spells =
                matches!(sub.kind(), HirKind::Class(it) if self.next_of_word(it).is_some());
            let is_due = count < least || spells;
            if self.steps > MOST_STEPS || !is_due && self.shortfall < width {
                break;
            }
            if !is_due {
                self.shortfall -= width;
            }
            self.write(sub);
        }
    }

    fn next_of_word(&self, class: &Class) -> Option<char> {
        let letter = *self.word.get(self.position)?;
        [letter, letter.to_ascii_uppercase()]
            .into_iter()
            .find(|it| has(class, *it))
    }

    fn member(&mut self, class: &Class) -> Option<char> {
        let mut members: Vec<_> = PLAIN.chars().filter(|it| has(class, *it)).collect();
        if members.is_empty() {
            let all = || ranges(class).flat_map(|(first, last)| first..=last);
            let visible = all().filter(|it| !it.is_control() && !it.is_whitespace());
            members = visible.take(PLAIN.len()).collect();
            members.extend(all().next().filter(|_| members.is_empty()));
        }
        let at = self.position + self.choose(members.len().max(1));
        members.get(at.checked_rem(members.len())?).copied()
    }

    fn choose(&mut self, count: usize) -> usize {
        // This is a multiplicative generator, whose high bits are the good ones.
        self.seed = self.seed.wrapping_mul(0xd134_2543_de82_ef95);
        (self.seed >> 40) as usize % count
    }
}

fn ranges(class: &Class) -> Box<dyn Iterator<Item = (char, char)> + '_> {
    match class {
        Class::Unicode(class) => Box::new(class.iter().map(|it| (it.start(), it.end()))),
        Class::Bytes(class) => {
            Box::new(class.iter().map(|it| (it.start().into(), it.end().into())))
        }
    }
}

fn has(class: &Class, letter: char) -> bool {
    let mut from_below = ranges(class).take_while(|(first, _)| *first <= letter);
    from_below.any(|(_, last)| letter <= last)
}
