//! What a document says of one parameter.

use dopatime_runner::{ExperimentError, Link, Setting, sweep_values};
use dopatime_tasks::{Parameter, Value, find_name};

use super::document::Node;

/// The keys that the table of a setting may have.
const SETTING_KEYS: [&str; 5] = ["mean", "sd", "add", "typical", "link"];

fn value(node: &Node) -> Value {
    let numbers = |items: &[Node]| items.iter().map(Node::number).collect::<Option<Vec<_>>>();
    match node {
        Node::Null => Value::Unset,
        Node::Flag(flag) => Value::Flag(*flag),
        Node::Whole(x) => Value::Number(*x as f64),
        Node::Number(x) => Value::Number(*x),
        Node::Text(text) => text.clone().into(),
        Node::List(items) if let Some(numbers) = numbers(items) => Value::List(numbers),
        // No parameter takes these. As text, they show in the message that refuses them.
        Node::List(_) | Node::Map(_) => serde_json::to_string(node).unwrap_or_default().into(),
    }
}

/// The table that a parameter is given, which must have some keys and may have others.
struct Fields<'a> {
    parameter: &'a Parameter,
    table: &'a Node,
    needed: &'static [&'static str],
}

impl<'a> Fields<'a> {
    fn new(
        parameter: &'a Parameter,
        table: &'a Node,
        needed: &'static [&'static str],
        optional: &[&str],
    ) -> Result<Self, ExperimentError> {
        let fields = Self { parameter, table, needed };
        let Node::Map(entries) = table else { return Err(fields.incomplete()) };
        let mut seen = Vec::new();
        for (key, _) in entries {
            let place = find_name("key", key, needed.iter().chain(optional).copied())?;
            if seen.contains(&place) {
                return Err(ExperimentError::Design(format!("`{key}` is given twice")));
            }
            seen.push(place);
        }
        if needed.iter().any(|key| table.get(key).is_none()) {
            return Err(fields.incomplete());
        }
        Ok(fields)
    }

    fn incomplete(&self) -> ExperimentError {
        let Self { parameter, needed, .. } = self;
        let (name, keys) = (parameter.name, needed.join(", "));
        ExperimentError::Design(format!("the table for {name} must have each of: {keys}"))
    }

    /// The number under a key, which is 0 if the key is optional and left out.
    fn number(&self, key: &str) -> Result<f64, ExperimentError> {
        self.table.get(key).map_or(Some(0.0), Node::number).ok_or_else(|| {
            let name = self.parameter.name;
            ExperimentError::Design(format!("in the table for {name}, {key} must be a number"))
        })
    }

    fn link(&self) -> Result<Link, ExperimentError> {
        let Some(node) = self.table.get("link") else { return Ok(Link::Identity) };
        let names = Link::ALL.map(Link::name);
        Ok(Link::ALL[find_name("link", &value(node).to_string(), names.into_iter())?])
    }
}

pub(super) fn setting(parameter: &Parameter, node: &Node) -> Result<Setting, ExperimentError> {
    let Node::Map(entries) = node else { return Ok(Setting::Fixed(value(node))) };
    for (key, _) in entries {
        find_name("key", key, SETTING_KEYS.into_iter())?;
    }
    if node.get("add").is_some() {
        let fields = Fields::new(parameter, node, &["add"], &["sd", "link"])?;
        let add = fields.number("add")?;
        Ok(Setting::Shift { add, sd: fields.number("sd")?, link: fields.link()? })
    } else if node.get("typical").is_some() {
        let fields = Fields::new(parameter, node, &["typical", "sd", "link"], &[])?;
        let typical = fields.number("typical")?;
        Ok(Setting::Linked { typical, sd: fields.number("sd")?, link: fields.link()? })
    } else {
        let fields = Fields::new(parameter, node, &["mean", "sd"], &[])?;
        Ok(Setting::Normal { mean: fields.number("mean")?, sd: fields.number("sd")? })
    }
}

/// The setting that a table such as `{ add = 0.1, sd = 0.05 }` stands for in a TOML file.
pub fn parse_setting(parameter: &Parameter, table: &str) -> Result<Setting, ExperimentError> {
    let node =
        toml::de::ValueDeserializer::parse(table.trim()).and_then(serde::Deserialize::deserialize);
    let node: Node = node.map_err(|error| {
        let (name, cause) = (parameter.name, error.message());
        ExperimentError::Design(format!(
            "the table for {name} must be as in {{ mean = 2.3, sd = 0.4 }}, with any word in quotes: {cause}"
        ))
    })?;
    setting(parameter, &node)
}

pub(super) fn swept(parameter: &Parameter, node: &Node) -> Result<Vec<Value>, ExperimentError> {
    match node {
        Node::List(items) => Ok(items.iter().map(value).collect()),
        Node::Text(text) => sweep_values(parameter, text),
        Node::Map(_) => {
            let fields = Fields::new(parameter, node, &["from", "to", "count"], &[])?;
            let from = fields.number("from")?;
            let to = fields.number("to")?;
            let count = fields.number("count")?;
            sweep_values(parameter, &format!("{from}:{to}:{count}"))
        }
        _ => Ok(vec![value(node)]),
    }
}
