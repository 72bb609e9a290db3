//! Whether a pattern is valid in RE2's syntax, as Go reads it. Rust's own parser cannot tell, since
//! each of the two allows things that the other refuses.

const MOST_REPEATS: u32 = 1000;
const POSIX_CLASSES: [&str; 14] = [
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct",
    "space", "upper", "word", "xdigit",
];
/// Every other script's name of four letters is an ISO 15924 code, which Go does not take.
const SHORT_SCRIPTS: [&str; 9] = [
    "ahom", "cham", "kawi", "lisu", "miao", "modi", "newa", "thai", "toto",
];

/// The error is the first fault of the pattern.
pub(crate) fn check(pattern: &str) -> Result<(), String> {
    let mut reader = Reader { rest: pattern };
    // A weight is the most times that nested counts repeat any part. These are of the open groups.
    let (mut outer, mut group) = (Vec::new(), 1);
    // This is the weight of what an operator would repeat.
    let mut operand: Option<u32> = None;
    let mut follows_operator = false;
    while !reader.rest.is_empty() {
        let start = reader.rest;
        let factor = reader.operator()?;
        if let Some(factor) = factor {
            let written = reader.since(start);
            let weight = match operand {
                None => return Err(format!("`{written}` has nothing to repeat")),
                _ if follows_operator => {
                    return Err(format!("`{written}` follows another repetition"));
                }
                Some(weight) => (weight * factor).max(1),
            };
            if weight > MOST_REPEATS {
                return Err(format!(
                    "`{written}` and the counts within it repeat over {MOST_REPEATS} times"
                ));
            }
            operand = Some(weight);
        } else if reader.eat("(") {
            if reader.opens_group()? {
                outer.push(group.max(operand.take().unwrap_or(1)));
                group = 1;
            }
        } else {
            group = group.max(operand.unwrap_or(1));
            if reader.eat("|") {
                operand = None;
            } else if reader.eat(")") {
                operand = Some(group);
                group = outer.pop().ok_or("a `)` has no `(`")?;
            } else if reader.atom()? {
                operand = Some(1);
            }
        }
        follows_operator = factor.is_some();
    }
    match outer.is_empty() {
        true => Ok(()),
        false => Err("a `(` is not closed".into()),
    }
}

struct Reader<'a> {
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, text: &str) -> bool {
        let after = self.rest.strip_prefix(text);
        after.map(|after| self.rest = after).is_some()
    }

    fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    /// Reads up to `most` ASCII characters of one kind.
    fn run(&mut self, most: usize, is_wanted: impl Fn(&u8) -> bool) -> &'a str {
        let length = self.rest.bytes().take(most).take_while(is_wanted).count();
        let run;
        (run, self.rest) = self.rest.split_at(length);
        run
    }

    /// Reads past `end`, and gives what stood before it.
    fn through(&mut self, end: &str) -> Option<&'a str> {
        let before;
        (before, self.rest) = self.rest.split_once(end)?;
        Some(before)
    }

    fn since(&self, start: &'a str) -> &'a str {
        &start[..start.len() - self.rest.len()]
    }

    /// Reads a repetition, and gives the count by which it multiplies its operand.
    fn operator(&mut self) -> Result<Option<u32>, String> {
        let start = self.rest;
        let (least, most) = if self.eat("*") || self.eat("+") || self.eat("?") {
            (1, 1)
        } else if let Some(counts) = self.counts() {
            counts
        } else {
            self.rest = start;
            return Ok(None);
        };
        let written = self.since(start);
        if most > MOST_REPEATS {
            return Err(format!("`{written}` counts beyond {MOST_REPEATS}"));
        } else if least > most {
            return Err(format!("`{written}` has the greater count first"));
        }
        self.eat("?");
        Ok(Some(most))
    }

    /// A brace that begins no count is a literal.
    fn counts(&mut self) -> Option<(u32, u32)> {
        let least = self.eat("{").then(|| self.count())??;
        let most = match self.eat(",") {
            false => least,
            true if self.rest.starts_with('}') => least.max(1),
            true => self.count()?,
        };
        self.eat("}").then_some((least, most))
    }

    fn count(&mut self) -> Option<u32> {
        let digits = self.run(usize::MAX, u8::is_ascii_digit);
        let is_count = digits == "0" || digits.starts_with(|it| it != '0');
        is_count.then(|| digits.parse().unwrap_or(u32::MAX))
    }

    /// Reads what follows a `(`, which may only set flags.
    fn opens_group(&mut self) -> Result<bool, String> {
        let start = self.rest;
        if !self.eat("?") {
            return Ok(true);
        }
        if ["=", "!", "<=", "<!"].iter().any(|it| self.eat(it)) {
            return Err(format!("RE2 has no look-around `({}`", self.since(start)));
        }
        if self.eat("P<") || self.eat("<") {
            let name = self.run(usize::MAX, |it| it.is_ascii_alphanumeric() || *it == b'_');
            return match !name.is_empty() && self.eat(">") {
                true => Ok(true),
                false => Err("a group's name must be letters, digits and `_` within `<>`".into()),
            };
        }
        let is_flag = |it: &u8| b"imsU".contains(it);
        self.run(usize::MAX, is_flag);
        let clears_nothing = self.eat("-") && self.run(usize::MAX, is_flag).is_empty();
        match self.next() {
            Some(end @ (':' | ')')) if !clears_nothing => Ok(end == ':'),
            _ => Err(format!("RE2 has no `({}`", self.since(start))),
        }
    }

    /// Reads a character, a class or an assertion. An empty quotation is none.
    fn atom(&mut self) -> Result<bool, String> {
        if self.eat(r"\Q") {
            let quoted = self.through(r"\E");
            return Ok(!(quoted.unwrap_or_else(|| std::mem::take(&mut self.rest))).is_empty());
        }
        let assertions = [r"\A", r"\b", r"\B", r"\z"];
        if self.eat("[") {
            self.class()?;
        } else if !assertions.iter().any(|it| self.eat(it)) && !self.escaped_class()? {
            self.character()?;
        }
        Ok(true)
    }

    fn class(&mut self) -> Result<(), String> {
        self.eat("^");
        let mut is_first = true;
        while std::mem::take(&mut is_first) || !self.eat("]") {
            if self.posix_class()? || self.escaped_class()? {
                continue;
            }
            let start = self.rest;
            let low = self.character()?;
            if !self.rest.starts_with("-]") && self.eat("-") && self.character()? < low {
                return Err(format!("the range `{}` runs backwards", self.since(start)));
            }
        }
        Ok(())
    }

    fn posix_class(&mut self) -> Result<bool, String> {
        let inner = self.rest.strip_prefix("[:");
        let Some((name, rest)) = inner.and_then(|it| it.split_once(":]")) else {
            return Ok(false);
        };
        self.rest = rest;
        match POSIX_CLASSES.contains(&name.strip_prefix('^').unwrap_or(name)) {
            true => Ok(true),
            false => Err(format!("RE2 has no class `[:{name:.40}:]`")),
        }
    }

    fn escaped_class(&mut self) -> Result<bool, String> {
        let start = self.rest;
        if !self.eat(r"\p") && !self.eat(r"\P") {
            return Ok([r"\d", r"\D", r"\s", r"\S", r"\w", r"\W"]
                .iter()
                .any(|it| self.eat(it)));
        }
        let name = match self.next() {
            Some('{') => self.through("}").unwrap_or_default(),
            _ => &self.since(start)[2..],
        };
        match is_unicode_class(name.strip_prefix('^').unwrap_or(name)) {
            true => Ok(true),
            false => Err(format!("RE2 has no class `{:.40}`", self.since(start))),
        }
    }

    /// Only a class can be open at the end of the pattern.
    fn character(&mut self) -> Result<u32, String> {
        let start = self.rest;
        match self.next().ok_or("a `[` is not closed")? {
            '\\' => (self.escape())
                .ok_or_else(|| format!("RE2 has no escape `{:.40}`", self.since(start))),
            plain => Ok(plain.into()),
        }
    }

    fn escape(&mut self) -> Option<u32> {
        let octal = self.run(3, |it| matches!(it, b'0'..=b'7'));
        if !octal.is_empty() {
            // A lone digit would be a back reference.
            let code = u32::from_str_radix(octal, 8).ok();
            return code.filter(|_| octal == "0" || octal.len() > 1);
        }
        let digits = match self.next()? {
            'x' if self.eat("{") => {
                Some(self.run(usize::MAX, u8::is_ascii_hexdigit)).filter(|_| self.eat("}"))
            }
            'x' => Some(self.run(2, u8::is_ascii_hexdigit)).filter(|it| it.len() == 2),
            'a' => return Some(7),
            other if other.is_ascii() && !other.is_alphanumeric() => return Some(other.into()),
            other => return "tnvfr".find(other).map(|at| u32::from('\t') + at as u32),
        };
        (u32::from_str_radix(digits?, 16).ok()).filter(|code| *code <= char::MAX.into())
    }
}

/// A general category or a script.
fn is_unicode_class(name: &str) -> bool {
    let name = name.replace([' ', '_', '-'], "").to_ascii_lowercase();
    let is_in = |property| regex_syntax::parse(&format!(r"\p{{{property}={name}}}")).is_ok();
    // Rust drops a leading `is`, and has no surrogates.
    name.bytes().all(|it| it.is_ascii_lowercase())
        && !name.starts_with("is")
        && (matches!(&*name, "cs" | "surrogate")
            || is_in("gc")
            || is_in("sc") && (name.len() != 4 || SHORT_SCRIPTS.contains(&&*name)))
}
