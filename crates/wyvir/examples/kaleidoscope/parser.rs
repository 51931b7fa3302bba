//! Turns tokens into a syntax tree, by recursive descent and precedence climbing.

use std::collections::HashMap;

use crate::ast::{Expr, ExprKind, Item, Pos, Prototype, SourceError};
use crate::lexer::{Token, tokens};

type Result<T> = std::result::Result<T, SourceError>;

/// The precedence of each binary operator that the program has defined.
pub type Operators = HashMap<char, u32>;

const BUILT_IN: [(char, u32); 6] =
    [('=', 2), ('<', 10), ('+', 20), ('-', 20), ('*', 40), ('/', 40)];

/// How deep a tree may be, since the parser and the code generator both recurse.
const MAX_DEPTH: u32 = 250;

/// Parses a program. It may use the `operators` of earlier input, and adds its own.
pub fn parse(source: &str, operators: &mut Operators) -> Result<Vec<Item>> {
    let mut parser = Parser { tokens: tokens(source)?, next: 0, operators, depth: 0 };
    let mut items = Vec::new();
    while parser.peek() != Token::End {
        if !parser.eat(Token::Symbol(';')) {
            items.push(parser.item()?);
        }
    }
    Ok(items)
}

struct Parser<'a> {
    tokens: Vec<(Token<'a>, Pos)>,
    next: usize,
    operators: &'a mut Operators,
    depth: u32,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Token<'a> {
        self.tokens[self.next].0
    }

    fn pos(&self) -> Pos {
        self.tokens[self.next].1
    }

    fn eat(&mut self, token: Token<'_>) -> bool {
        let found = self.peek() == token;
        self.next += usize::from(found);
        found
    }

    fn expected(&self, what: &str) -> SourceError {
        SourceError {
            at_end: self.peek() == Token::End,
            ..self.pos().error(format!("expected {what}"))
        }
    }

    fn symbol(&mut self, symbol: char) -> Result<()> {
        if self.eat(Token::Symbol(symbol)) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{symbol}`")))
        }
    }

    /// A keyword and the expression after it.
    fn clause(&mut self, keyword: &str) -> Result<Expr> {
        if self.eat(Token::Keyword(keyword)) {
            self.expr(0)
        } else {
            Err(self.expected(&format!("`{keyword}`")))
        }
    }

    fn name(&mut self) -> Result<String> {
        let Token::Name(name) = self.peek() else { return Err(self.expected("a name")) };
        self.next += 1;
        Ok(name.into())
    }

    fn operator(&mut self) -> Result<char> {
        match self.peek() {
            Token::Symbol(symbol) if !"(),;".contains(symbol) => {
                self.next += 1;
                Ok(symbol)
            }
            _ => Err(self.expected("an operator")),
        }
    }

    fn item(&mut self) -> Result<Item> {
        Ok(if self.eat(Token::Keyword("def")) {
            Item::Def(self.prototype()?, self.expr(0)?)
        } else if self.eat(Token::Keyword("extern")) {
            Item::Extern(self.prototype()?)
        } else {
            Item::Print(self.expr(0)?)
        })
    }

    fn prototype(&mut self) -> Result<Prototype> {
        let pos = self.pos();
        let (name, arity) = if self.eat(Token::Keyword("unary")) {
            (format!("unary{}", self.operator()?), Some(1))
        } else if self.eat(Token::Keyword("binary")) {
            let (symbol, precedence) = (self.operator()?, self.precedence()?);
            self.operators.insert(symbol, precedence);
            (format!("binary{symbol}"), Some(2))
        } else {
            (self.name()?, None)
        };
        self.symbol('(')?;
        let mut params = Vec::new();
        while !self.eat(Token::Symbol(')')) {
            params.push(self.name()?);
            self.eat(Token::Symbol(','));
        }
        match arity {
            Some(arity) if arity != params.len() => {
                Err(pos.error(format!("`{name}` needs {arity} parameters")))
            }
            _ => Ok(Prototype { name, params, pos }),
        }
    }

    fn precedence(&mut self) -> Result<u32> {
        let Token::Number(number) = self.peek() else { return Ok(30) };
        if !(1.0..=100.0).contains(&number) {
            return Err(self.expected("a precedence from 1 to 100"));
        }
        self.next += 1;
        Ok(number as u32)
    }

    fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            Err(self.pos().error("this is nested too deeply"))
        } else {
            Ok(())
        }
    }

    /// An expression whose operators bind at least as tightly as `lowest`.
    fn expr(&mut self, lowest: u32) -> Result<Expr> {
        let depth = self.depth;
        let mut left = self.operand()?;
        while let Token::Symbol(symbol) = self.peek() {
            let own = self.operators.get(&symbol).copied();
            let built_in = BUILT_IN.iter().find(|row| row.0 == symbol).map(|row| row.1);
            let Some(precedence) = own.or(built_in).filter(|&it| it >= lowest) else { break };
            let pos = self.pos();
            self.next += 1;
            self.descend()?;
            // Only assignment groups to the right.
            let assigns = symbol == '=' && own.is_none();
            let right = self.expr(precedence + u32::from(!assigns))?;
            let kind = match left.kind {
                _ if own.is_some() => ExprKind::Call(format!("binary{symbol}"), vec![left, right]),
                ExprKind::Variable(name) if assigns => ExprKind::Assign(name, Box::new(right)),
                _ if assigns => return Err(pos.error("only a variable can be assigned to")),
                _ => ExprKind::Arithmetic(symbol, Box::new([left, right])),
            };
            left = Expr { kind, pos };
        }
        self.depth = depth;
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expr> {
        self.descend()?;
        let (token, pos) = (self.peek(), self.pos());
        let missing = self.expected("an expression");
        self.next += 1;
        let kind = match token {
            Token::Number(number) => ExprKind::Number(number),
            Token::Name(name) if self.eat(Token::Symbol('(')) => {
                ExprKind::Call(name.into(), self.arguments()?)
            }
            Token::Name(name) => ExprKind::Variable(name.into()),
            Token::Keyword("if") => {
                ExprKind::If(Box::new([self.expr(0)?, self.clause("then")?, self.clause("else")?]))
            }
            Token::Keyword("for") => self.for_loop()?,
            Token::Keyword("var") => self.variables()?,
            Token::Symbol('(') => {
                let inner = self.expr(0)?;
                self.symbol(')')?;
                return Ok(inner);
            }
            Token::Symbol(symbol) if !"),;".contains(symbol) => {
                ExprKind::Call(format!("unary{symbol}"), vec![self.operand()?])
            }
            _ => return Err(missing),
        };
        Ok(Expr { kind, pos })
    }

    fn arguments(&mut self) -> Result<Vec<Expr>> {
        let mut arguments = Vec::new();
        while !self.eat(Token::Symbol(')')) {
            if !arguments.is_empty() {
                self.symbol(',')?;
            }
            arguments.push(self.expr(0)?);
        }
        Ok(arguments)
    }

    /// The expression after `symbol`, or `default` if that does not come next.
    fn optional(&mut self, symbol: char, default: f64) -> Result<Expr> {
        let pos = self.pos();
        if self.eat(Token::Symbol(symbol)) {
            self.expr(0)
        } else {
            Ok(Expr { kind: ExprKind::Number(default), pos })
        }
    }

    fn for_loop(&mut self) -> Result<ExprKind> {
        let name = self.name()?;
        self.symbol('=')?;
        let start = self.expr(0)?;
        self.symbol(',')?;
        let parts = [start, self.expr(0)?, self.optional(',', 1.0)?, self.clause("in")?];
        Ok(ExprKind::For(name, Box::new(parts)))
    }

    fn variables(&mut self) -> Result<ExprKind> {
        let mut bindings = Vec::new();
        while bindings.is_empty() || self.eat(Token::Symbol(',')) {
            bindings.push((self.name()?, self.optional('=', 0.0)?));
        }
        Ok(ExprKind::Var(bindings, Box::new(self.clause("in")?)))
    }
}
