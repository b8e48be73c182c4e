//! SVG into PNG, with a built-in font, so that a figure looks the same on every machine.

use std::sync::LazyLock;

use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg::{FontdbResolver, Options, Resolvers, Tree, fontdb::Database};

use crate::{Figure, ReportError};

/// The width in pixels, which is 300 dots an inch across a page.
const WIDTH: f32 = 1800.0;
/// A narrow figure is enlarged no more than this.
const MOST_SCALE: f32 = 3.0;

static FONTS: LazyLock<FontdbResolver> = LazyLock::new(|| {
    FontdbResolver::new(|| {
        let mut fonts = Database::new();
        fonts.load_font_data(dejavu::sans::regular().to_vec());
        fonts.set_sans_serif_family("DejaVu Sans");
        fonts
    })
});

impl Figure {
    /// The figure as PNG, at a resolution fit for print.
    pub fn png(&self) -> Result<Vec<u8>, ReportError> {
        self.png_of(&self.svg())
    }

    /// The same, from its `svg`.
    pub(crate) fn png_of(&self, svg: &str) -> Result<Vec<u8>, ReportError> {
        let failed =
            |cause: &dyn std::fmt::Display| ReportError::Drawing(format!("{}: {cause}", self.name));
        let options = Options { font_family: "DejaVu Sans".into(), ..Options::default() };
        let resolvers = Resolvers { font: &*FONTS, ..Resolvers::default() };
        let tree = Tree::from_str(svg, &options, &resolvers).map_err(|error| failed(&error))?;
        let scale = (WIDTH / tree.size().width()).min(MOST_SCALE);
        let [width, height] =
            [tree.size().width(), tree.size().height()].map(|x| (x * scale) as u32);
        let mut image = Pixmap::new(width, height).ok_or_else(|| failed(&"it has no size"))?;
        image.fill(Color::WHITE);
        resvg::render(&tree, Transform::from_scale(scale, scale), &mut image.as_mut());
        image.encode_png().map_err(|error| failed(&error))
    }
}
