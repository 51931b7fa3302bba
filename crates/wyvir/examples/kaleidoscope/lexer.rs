//! Splits source text into tokens.

use crate::ast::{Pos, SourceError};

const KEYWORDS: [&str; 10] =
    ["def", "extern", "if", "then", "else", "for", "in", "var", "unary", "binary"];

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    Keyword(&'a str),
    Name(&'a str),
    Number(f64),
    Symbol(char),
    End,
}

/// The tokens of `source`, of which the last is [`Token::End`].
pub fn tokens(source: &str) -> Result<Vec<(Token<'_>, Pos)>, SourceError> {
    let mut tokens = Vec::new();
    let mut pos = Pos { line: 1, column: 1 };
    for (line, text) in (1..).zip(source.lines()) {
        let mut rest = text.split('#').next().unwrap_or_default();
        pos = Pos { line, column: 1 };
        while let Some(first) = rest.chars().next() {
            let run =
                |part: fn(char) -> bool| &rest[..rest.find(|c| !part(c)).unwrap_or(rest.len())];
            let (text, token) = if first.is_alphabetic() || first == '_' {
                let word = run(|c| c.is_alphanumeric() || c == '_');
                (
                    word,
                    if KEYWORDS.contains(&word) { Token::Keyword(word) } else { Token::Name(word) },
                )
            } else if first.is_ascii_digit() || first == '.' {
                let digits = run(|c| c.is_ascii_digit() || c == '.');
                let number =
                    digits.parse().map_err(|_| pos.error(format!("`{digits}` is not a number")))?;
                (digits, Token::Number(number))
            } else {
                (&rest[..first.len_utf8()], Token::Symbol(first))
            };
            if !first.is_whitespace() {
                tokens.push((token, pos));
            }
            pos.column += text.chars().count() as u32;
            rest = &rest[text.len()..];
        }
    }
    tokens.push((Token::End, pos));
    Ok(tokens)
}
