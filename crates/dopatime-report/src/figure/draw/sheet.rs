//! A whole figure: its panels side by side, and the legend that they share.

use indexmap::IndexMap;
use kuva::render::render::{Primitive, Scene, TextAnchor, render_legend_at};
use kuva::render::theme::Theme;

use super::{Frame, literal, text_width};
use crate::figure::{Arrangement, Figure, Panels};

const LEGEND_SIZE: u32 = 14;
const LEGEND_LINE: f64 = 22.0;
/// The room for an axis label that all the panels of a sheet share.
const SHARED_LABEL: f64 = 30.0;

fn text(content: String, (x, y): (f64, f64), size: u32, anchor: TextAnchor) -> Primitive {
    Primitive::Text { x, y, content, size, anchor, rotate: None, bold: false, color: None }
}

/// Adds a `panel` to a `sheet`, with its top left corner at a place.
fn place(sheet: &mut Scene, panel: Scene, (x, y): (f64, f64)) {
    // kuva numbers clipping paths across the process, so a figure's bytes would vary from run to run.
    let own_id = format!("plot-area-{}", sheet.defs.len());
    let mut defs = panel.defs;
    let transform = Some(format!("translate({x},{y})"));
    sheet.add(Primitive::GroupStart { transform, title: None, extra_attrs: None });
    for mut element in panel.elements {
        if let Primitive::ClipStart { id, .. } = &mut element {
            defs.iter_mut().for_each(|def| *def = def.replace(&**id, &own_id));
            id.clone_from(&own_id);
        }
        if !matches!(&element, Primitive::Text { content, .. } if content.is_empty()) {
            sheet.add(element);
        }
    }
    sheet.add(Primitive::GroupEnd);
    sheet.defs.extend(defs);
    sheet.font_family = panel.font_family;
    sheet.width = sheet.width.max(x + panel.width);
    sheet.height = sheet.height.max(y + panel.height);
}

/// Panels that each have their own axis labels, and a letter.
fn add_lettered(sheet: &mut Scene, panels: &[Figure]) {
    let frames = panels.iter().map(Frame::of_panel);
    let width = frames.clone().map(|frame| frame.width).fold(0.0, f64::max);
    let height = frames.map(|frame| frame.height).fold(0.0, f64::max);
    let columns = if panels.len() == 4 || width > 450.0 { 2 } else { 3 };
    for (index, (panel, letter)) in panels.iter().zip('a'..).enumerate() {
        let left = (index % columns) as f64 * (width + 10.0);
        let top = (index / columns) as f64 * height;
        let frame = Frame { width, height, ..Frame::of_panel(panel) };
        place(sheet, panel.scene(frame), (left, top));
        let letter = if panels.len() > 1 { format!("({letter})") } else { String::new() };
        let heading = format!("{letter} {}", literal(&panel.title, 40));
        sheet.add(text(heading, (left + 4.0, top + 17.0), 15, TextAnchor::Start));
    }
}

/// Small panels under their titles. They have the axis labels of the `whole`, and leave out tick
/// labels that a neighbour has too.
fn add_small(sheet: &mut Scene, whole: &Figure, panels: &[Figure], columns: usize) {
    let usual = Frame::small(columns);
    let fit = |size: &u32| panels.iter().all(|own| text_width(&own.title, *size) < usual.width);
    let title_size = (9..=12).rev().find(fit).unwrap_or(9);
    for (index, panel) in panels.iter().enumerate() {
        let below = panels.get(index + columns);
        let before = (index % columns > 0).then(|| &panels[index - 1]);
        let frame = Frame {
            numbers_x: below.is_none_or(|below| below.x != panel.x) || panel.x.limits.is_none(),
            numbers_y: before.is_none_or(|before| before.y != panel.y) || panel.y.limits.is_none(),
            ..usual
        };
        let left = SHARED_LABEL + (index % columns) as f64 * frame.width;
        let top = (index / columns) as f64 * frame.height;
        place(sheet, panel.scene(frame), (left, top));
        let title = literal(&panel.title, (frame.width / 5.2) as usize);
        let middle = left + frame.width / 2.0 + 12.0;
        sheet.add(text(title, (middle, top + 15.0), title_size, TextAnchor::Middle));
    }
    // The label of a sheet with one row may be longer than that row is high.
    let up = literal(&whole.y.label, 60);
    let size = if text_width(&up, 16) > sheet.height { 11 } else { 16 };
    let mut up = text(up, (20.0, sheet.height / 2.0), size, TextAnchor::Middle);
    if let Primitive::Text { rotate, .. } = &mut up {
        *rotate = Some(-90.0);
    }
    sheet.add(up);
    let bottom = ((SHARED_LABEL + sheet.width) / 2.0, sheet.height + 18.0);
    sheet.add(text(literal(&whole.x.label, 70), bottom, 16, TextAnchor::Middle));
    sheet.height += SHARED_LABEL;
}

/// Adds lines at the bottom, with an entry for each label of a `figure` and its panels.
fn add_legend(sheet: &mut Scene, figure: &Figure) {
    const LEFT: f64 = 50.0;
    let panels = figure.panels.iter().flat_map(|panels| &panels.figures);
    let mut entries = IndexMap::new();
    for series in [figure].into_iter().chain(panels).flat_map(|own| &own.series) {
        if !series.label.is_empty() {
            entries.entry(&series.label).or_insert_with(|| series.legend_entry());
        }
    }
    let mut left = f64::INFINITY;
    for entry in entries.into_values() {
        let width = 40.0 + text_width(&entry.label, LEGEND_SIZE);
        if left + width > sheet.width {
            left = LEFT;
            sheet.height += LEGEND_LINE;
            sheet.width = sheet.width.max(left + width);
        }
        let top = sheet.height - LEGEND_LINE + 8.0;
        let theme = Theme::default();
        render_legend_at(&[entry], None, None, false, sheet, left, top, width, LEGEND_SIZE, &theme);
        left += width;
    }
}

impl Figure {
    pub(super) fn sheet(&self) -> Scene {
        let mut sheet = Scene::new(0.0, 0.0);
        sheet.background_color = Some("white".into());
        match &self.panels {
            None => place(&mut sheet, self.scene(Frame::WHOLE), (0.0, 0.0)),
            Some(Panels { figures, arrangement: Arrangement::Lettered }) => {
                add_lettered(&mut sheet, figures);
            }
            Some(Panels { figures, arrangement: Arrangement::Small { columns } }) => {
                add_small(&mut sheet, self, figures, (*columns).max(1));
            }
        }
        add_legend(&mut sheet, self);
        sheet.height += 4.0;
        sheet
    }
}
