//! Pictures of control flow, as SVG or for Graphviz.

mod dot;
mod figure;
mod layout;
mod routing;
mod svg;

use crate::text::Printer;
use crate::{BadHandle, Func, Module};
use figure::Figure;

/// The most blocks that a function may have to be drawn as SVG.
pub const MAX_SVG_BLOCKS: usize = 20_000;

/// How deep a function's loops may nest for it to be drawn as SVG.
pub const MAX_SVG_LOOP_DEPTH: usize = 64;

/// What is written in each block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    /// Its name alone.
    Names,
    /// Its name and instructions, without debug records and metadata.
    #[default]
    Instructions,
}

/// A function that is too large to draw as SVG.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "`{0}` is too large to draw as SVG, which takes {MAX_SVG_BLOCKS} blocks and loops \
     {MAX_SVG_LOOP_DEPTH} deep; the dot format has no limit"
)]
pub struct TooLarge(String);

/// The control-flow graphs of some functions, with a frame around each loop.
///
/// ```
/// use wyvir_ir::graph::{Detail, Drawing};
///
/// let module = wyvir_ir::text::parse("define void @f() { br label %spin  spin: br label %spin }")?;
/// let drawing = Drawing::new(&module, module.function("f"), Detail::Instructions)?;
/// assert!(drawing.to_dot().starts_with("digraph"));
/// assert!(drawing.to_svg()?.contains("spin:"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Drawing(Vec<Figure>);

impl Drawing {
    /// A drawing of these functions, in this order. They need not be valid.
    pub fn new(
        module: &Module,
        funcs: impl IntoIterator<Item = Func>,
        detail: Detail,
    ) -> Result<Self, BadHandle> {
        let printer = Printer::new(module);
        let figure =
            |func| Ok(Figure::new(&printer, func, &module.globals.function(func)?.body, detail));
        funcs.into_iter().map(figure).collect::<Result<_, _>>().map(Self)
    }

    /// The drawing in Graphviz's language.
    pub fn to_dot(&self) -> String {
        dot::Dot(&self.0).to_string()
    }

    /// The drawing laid out as a picture, with one function below another.
    pub fn to_svg(&self) -> Result<String, TooLarge> {
        let is_too_large = |figure: &&Figure| {
            figure.cards.len() > MAX_SVG_BLOCKS
                || figure.regions.iter().any(|region| region.depth > MAX_SVG_LOOP_DEPTH)
        };
        match self.0.iter().find(is_too_large) {
            Some(figure) => Err(TooLarge(figure.name.clone())),
            None => Ok(svg::Svg(&self.0).to_string()),
        }
    }
}
