//! The questions, and what counts as a right answer.

use regex::{Regex, RegexBuilder};
use serde::Deserialize;

const QUESTIONS: &str = include_str!("questions.toml");
/// Several times what any question needs.
const LONGEST_ANSWER: usize = 300;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Subject {
    Library,
    Office,
}

#[derive(Deserialize)]
pub(super) struct Question {
    pub(super) subject: Subject,
    pub(super) text: String,
    /// An example of a right one.
    pub(super) answer: String,
    needs: Vec<Pattern>,
    rivals: Pattern,
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Pattern(Regex);

impl TryFrom<String> for Pattern {
    type Error = regex::Error;

    fn try_from(pattern: String) -> Result<Pattern, regex::Error> {
        // Japanese puts no space after a name, so Unicode sees no boundary there.
        RegexBuilder::new(&pattern.replace(r"\b", r"(?-u:\b)"))
            .case_insensitive(true)
            .build()
            .map(Pattern)
    }
}

pub(super) fn all() -> anyhow::Result<Vec<Question>> {
    #[derive(Deserialize)]
    struct File {
        question: Vec<Question>,
    }
    Ok(toml::from_str::<File>(QUESTIONS)?.question)
}

impl Question {
    pub(super) fn prompt(&self) -> String {
        let brevity = if self.text.is_ascii() {
            " Look it up, then give only the answer, in one short sentence."
        } else {
            "調べてから、答えだけを短い一文で書いてください。"
        };
        format!("{}{brevity}", self.text)
    }

    pub(super) fn accepts(&self, answer: &str) -> bool {
        let answer: String = answer.chars().map(to_half_width).collect();
        let is_tool_output = answer.matches("\":").count() > 1;
        !is_tool_output
            && answer.chars().count() <= LONGEST_ANSWER
            && self.needs.iter().all(|needed| needed.0.is_match(&answer))
            && !self.rivals.0.is_match(&answer)
    }
}

fn to_half_width(character: char) -> char {
    match character {
        '！'..='～' => char::from((u32::from(character) - u32::from('！')) as u8 + b'!'),
        _ => character,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_question_accepts_its_answer_and_not_its_own_words() {
        for question in all().unwrap() {
            let (prompt, answer) = (question.prompt(), &question.answer);
            assert!(question.accepts(answer), "{prompt}");
            assert!(
                question.accepts(&format!("{prompt} **{answer}**")),
                "{prompt}"
            );
            assert!(!question.accepts(&prompt), "{prompt}");
        }
    }

    #[test]
    fn an_answer_must_single_out_the_right_value() {
        let questions = all().unwrap();
        let days = questions.iter().find(|it| it.answer.starts_with("14"));
        let accepts = |answer| days.unwrap().accepts(answer);
        assert!(accepts("既定値は１４日です"));
        assert!(!accepts("140日"));
        assert!(!accepts("7日か14日"));
        assert!(!accepts(r#"{"name":"days","default":"14"}"#));
    }
}
