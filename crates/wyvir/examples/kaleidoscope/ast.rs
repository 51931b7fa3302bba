//! The syntax tree, and errors that point into the source.

use std::fmt;

/// A line and a column, counting from 1.
#[derive(Clone, Copy, Debug)]
pub struct Pos {
    pub line: u32,
    pub column: u32,
}

pub enum Item {
    /// `def name(params) body`
    Def(Prototype, Expr),
    /// `extern name(params)`
    Extern(Prototype),
    /// An expression whose value is to be printed.
    Print(Expr),
}

/// The head of a function. An operator is a function with a name such as `binary|` or `unary!`.
pub struct Prototype {
    pub name: String,
    pub params: Vec<String>,
    pub pos: Pos,
}

pub struct Expr {
    pub kind: ExprKind,
    pub pos: Pos,
}

pub enum ExprKind {
    Number(f64),
    Variable(String),
    Assign(String, Box<Expr>),
    /// One of the built-in operators `<`, `+`, `-`, `*` and `/`.
    Arithmetic(char, Box<[Expr; 2]>),
    /// A call, which may have been written as a user's operator.
    Call(String, Vec<Expr>),
    /// `if condition then a else b`
    If(Box<[Expr; 3]>),
    /// `for name = start, condition, step in body`
    For(String, Box<[Expr; 4]>),
    /// `var name = value, ... in body`
    Var(Vec<(String, Expr)>, Box<Expr>),
}

#[derive(Debug)]
pub struct SourceError {
    pub pos: Pos,
    pub message: String,
    /// Whether more input could have put it right.
    pub at_end: bool,
}

impl Pos {
    pub fn error(self, message: impl Into<String>) -> SourceError {
        SourceError { pos: self, message: message.into(), at_end: false }
    }
}

impl fmt::Display for SourceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.pos.line, self.pos.column, self.message)
    }
}

impl std::error::Error for SourceError {}
