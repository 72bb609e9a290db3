//! Enums that are written as one word, in tools, configs and the store alike.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{given:.60}` is not one of {}", valid.join(", "))]
pub struct UnknownWord {
    pub given: String,
    pub valid: &'static [&'static str],
}

/// Declares such an enum, with `WORDS`, `as_str`, `Display`, `FromStr` and serde.
#[macro_export]
macro_rules! word_enum {
    ($(#[$meta:meta])* $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$variant_meta])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$variant),+];
            pub const WORDS: &[&str] = &[$($word),+];

            pub fn as_str(self) -> &'static str {
                Self::WORDS[self as usize]
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::UnknownWord;

            fn from_str(word: &str) -> Result<Self, Self::Err> {
                let known = Self::ALL.iter().find(|known| known.as_str().eq_ignore_ascii_case(word));
                known.copied().ok_or_else(|| $crate::UnknownWord { given: word.to_owned(), valid: Self::WORDS })
            }
        }
    };
}
