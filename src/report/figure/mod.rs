//! Figures. Each is described once, as a scene of shapes, which SVG, PNG and TikZ then write.

mod axis;
mod chart;
mod convergence;
mod lengths;
mod odds;
mod reach;
mod scene;
mod svg;
mod tikz;

pub use self::convergence::convergence;
pub use self::lengths::lengths;
pub use self::odds::odds;
pub use self::reach::reach;
pub use self::scene::Scene;
use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Picture {
    Svg,
    Png,
    #[value(aliases = ["tex", "latex"])]
    Tikz,
}

impl Picture {
    /// The file's bytes. `command` goes into a comment.
    pub fn render(self, scene: &Scene, command: &str, standalone: bool) -> Result<Vec<u8>> {
        match self {
            Self::Svg => Ok(svg::write(scene, command).into()),
            Self::Png => svg::rasterise(scene),
            Self::Tikz => Ok(tikz::write(scene, command, standalone).into()),
        }
    }
}
