//! Boxes joined by arrows, for drawing a model.

use dopatime_runner::Table;
use dopatime_tasks::row;
use minijinja::HtmlEscape;
use serde::{Deserialize, Serialize};

const WIDTH: f64 = 700.0;
const INK: &str = "#222222";
const LINE_HEIGHT: f64 = 15.0;
/// The length of an arrowhead, and the diameter of an inhibitory link's dot.
const HEAD: f64 = 10.0;

/// A place in a [`Diagram`], which is 700 wide and has y running downwards.
pub type Place = (f64, f64);

/// What a [`Node`] stands for, which gives it its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// A part of the model.
    Part,
    /// A part to draw attention to.
    Highlighted,
    /// Something outside the model, such as the task.
    Outside,
}

/// A box in a [`Diagram`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// Its heading.
    pub name: String,
    /// Lines of smaller text under the heading.
    pub text: String,
    /// What it stands for.
    pub role: Role,
    /// Its centre.
    pub centre: Place,
    /// Its width. Its height follows from its text.
    pub width: f64,
}

/// A line from one [`Node`] to another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    /// Where it starts.
    pub from: Node,
    /// Where it ends.
    pub to: Node,
    /// Corners on the way. With none, it is straight.
    pub corners: Vec<Place>,
    /// Whether it ends in a dot, for inhibition, and not in an arrowhead.
    pub inhibits: bool,
    /// Lines of text beside it, and their centre.
    pub label: Option<(String, Place)>,
}

/// Boxes joined by arrows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagram {
    /// Its height.
    pub height: f64,
    /// Its links, which name all its nodes.
    pub links: Vec<Link>,
}

/// Centred lines of text, of which the first has its middle at `y`.
fn text(lines: &str, (x, y): Place, size: u32) -> String {
    let mut svg = String::new();
    for (index, line) in lines.lines().enumerate() {
        let baseline = y + index as f64 * LINE_HEIGHT + 0.35 * f64::from(size);
        let line = HtmlEscape(line);
        svg += &format!(r#"<text x="{x}" y="{baseline:.1}" font-size="{size}">{line}</text>"#);
    }
    svg
}

impl Node {
    /// A part of the model.
    pub fn new(name: &str, text: &str, centre: Place, width: f64) -> Self {
        Self { name: name.into(), text: text.into(), role: Role::Part, centre, width }
    }

    /// The same node in another role.
    #[must_use]
    pub fn in_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// A straight arrow to another node.
    pub fn to(&self, other: &Self) -> Link {
        let (from, to) = (self.clone(), other.clone());
        Link { from, to, corners: Vec::new(), inhibits: false, label: None }
    }

    /// A straight inhibitory link to another node.
    pub fn inhibiting(&self, other: &Self) -> Link {
        Link { inhibits: true, ..self.to(other) }
    }

    fn height(&self) -> f64 {
        34.0 + LINE_HEIGHT * self.text.lines().count() as f64
    }

    /// The point of its edge that is nearest to a place outside it.
    fn edge_nearest(&self, place: Place) -> Place {
        let ((x, y), (centre_x, centre_y)) = (place, self.centre);
        let (half_width, half_height) = (self.width / 2.0, self.height() / 2.0);
        (
            x.clamp(centre_x - half_width, centre_x + half_width),
            y.clamp(centre_y - half_height, centre_y + half_height),
        )
    }

    /// Where a line from its centre towards another node's crosses its edge.
    fn edge_towards(&self, other: &Self) -> Place {
        let ((x, y), (other_x, other_y)) = (self.centre, other.centre);
        let (across, down) = (other_x - x, other_y - y);
        let share = (self.width / across.abs()).min(self.height() / down.abs()) / 2.0;
        (x + share * across, y + share * down)
    }

    fn svg(&self) -> String {
        let (fill, stroke) = match self.role {
            Role::Part => ("#E3F0F8", "#0072B2"),
            Role::Highlighted => ("#FBE7D9", "#D55E00"),
            Role::Outside => ("#FFFFFF", "#777777"),
        };
        let (x, y) = self.centre;
        let (width, height) = (self.width, self.height());
        let (left, top) = (x - width / 2.0, y - height / 2.0);
        let outline = format!(
            r#"<rect x="{left}" y="{top}" width="{width}" height="{height}" rx="7" fill="{fill}" stroke="{stroke}" stroke-width="1.5"/>"#
        );
        outline + &text(&self.name, (x, top + 16.0), 14) + &text(&self.text, (x, top + 34.0), 12)
    }
}

impl Link {
    /// The same link, by way of `corners`.
    #[must_use]
    pub fn by(self, corners: &[Place]) -> Self {
        Self { corners: corners.to_vec(), ..self }
    }

    /// The same link, with a `label` centred on a place.
    #[must_use]
    pub fn labelled(self, label: &str, centre: Place) -> Self {
        Self { label: Some((label.into(), centre)), ..self }
    }

    fn svg(&self) -> String {
        let (start, (tip_x, tip_y)) = match self.corners.first().zip(self.corners.last()) {
            Some((&first, &last)) => (self.from.edge_nearest(first), self.to.edge_nearest(last)),
            None => (self.from.edge_towards(&self.to), self.to.edge_towards(&self.from)),
        };
        let &(last_x, last_y) = self.corners.last().unwrap_or(&start);
        let angle = (tip_y - last_y).atan2(tip_x - last_x);
        // The line stops inside its head, so that it does not blunt the tip.
        let end = (tip_x - angle.cos() * HEAD / 2.0, tip_y - angle.sin() * HEAD / 2.0);
        let points = [&[start], &self.corners[..], &[end]].concat();
        let points: Vec<_> = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        let mut svg = format!(
            r#"<polyline points="{}" fill="none" stroke="{INK}" stroke-width="1.5"/>"#,
            points.join(" ")
        );

        let head = if self.inhibits {
            format!(r#"circle cx="-{0}" r="{0}""#, HEAD / 2.0)
        } else {
            format!(r#"polygon points="0,0 -{HEAD},4 -{HEAD},-4""#)
        };
        let degrees = angle.to_degrees();
        svg += &format!(
            r#"<{head} transform="translate({tip_x:.1} {tip_y:.1}) rotate({degrees:.1})"/>"#
        );
        if let Some((label, (x, y))) = &self.label {
            let further_lines = label.lines().skip(1).count() as f64;
            svg += &text(label, (*x, y - further_lines * LINE_HEIGHT / 2.0), 12);
        }
        svg
    }
}

impl Diagram {
    pub(super) fn svg(&self) -> String {
        let height = self.height;
        let mut svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" font-family="DejaVu Sans, Verdana, sans-serif" text-anchor="middle" fill="{INK}"><rect width="100%" height="100%" fill="white"/>"#
        );
        let mut drawn = Vec::new();
        for node in self.links.iter().flat_map(|link| [&link.from, &link.to]) {
            if !drawn.contains(&node) {
                svg += &node.svg();
                drawn.push(node);
            }
        }
        svg.extend(self.links.iter().map(Link::svg));
        svg + "</svg>\n"
    }

    /// A row for each link.
    pub(super) fn table(&self, name: &str) -> Table {
        let mut table = Table::new(name, ["from", "to", "inhibits", "label"]);
        for link in &self.links {
            let label = link.label.as_ref().map(|(label, _)| label.replace('\n', " "));
            let label = label.unwrap_or_default();
            table.push(row![&*link.from.name, &*link.to.name, link.inhibits, &*label]);
        }
        table
    }
}
