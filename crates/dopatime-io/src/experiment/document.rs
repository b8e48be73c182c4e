//! TOML and JSON as one kind of tree, which can say what line a key is on.

use std::fmt;
use std::io::Read;
use std::path::Path;

use dopatime_tasks::same_name;
use jsonc_parser::common::Ranged;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};
use toml::de::DeTable;

use crate::FileError;

const MAX_BYTES: u64 = 64 << 20;

/// Unlike `serde_json::Value`, this keeps NaN and repeated keys, so that they can be refused.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Node {
    Null,
    Flag(bool),
    Whole(u64),
    Number(f64),
    Text(String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

#[derive(Clone, Debug)]
pub(crate) struct Document {
    pub name: String,
    text: String,
}

impl Document {
    pub fn new(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.into() }
    }

    pub fn read(path: &Path) -> Result<Self, FileError> {
        let mut bytes = Vec::new();
        let file = std::fs::File::open(path).map_err(FileError::system(path))?;
        file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(FileError::system(path))?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(FileError::new(path, "an experiment file may have at most 64 MB"));
        }
        Ok(Self::new(&path.display().to_string(), &encoding_rs::UTF_8.decode(&bytes).0))
    }

    /// No TOML document can start with a brace, and every JSON one does.
    fn is_json(&self) -> bool {
        self.text.trim_start().starts_with('{')
    }

    pub fn root(&self) -> Result<Node, FileError> {
        if self.is_json() {
            return serde_json::from_str(&self.text).map_err(|error| {
                let message = error.to_string();
                let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
                FileError::new(&self.name, cause).at(error.line() as u64)
            });
        }
        toml::from_str(&self.text).map_err(|error| {
            let line = error.span().and_then(|span| self.line_at(span.start));
            let text = line.and_then(|line| self.text.lines().nth(line as usize - 1)).unwrap_or("");
            let shown: String = text.trim().chars().filter(|c| !c.is_control()).take(80).collect();
            FileError::new(&self.name, format!("{}, in `{shown}`", error.message())).at(line)
        })
    }

    /// An error about the key at the end of `path`.
    pub fn error(&self, path: &[&str], cause: impl ToString) -> FileError {
        FileError::new(&self.name, cause).at(self.line(path))
    }

    /// The line of the key at the end of `path`.
    pub fn line(&self, path: &[&str]) -> Option<u64> {
        let find = if self.is_json() { json_key } else { toml_key };
        self.line_at(find(&self.text, path)?)
    }

    fn line_at(&self, offset: usize) -> Option<u64> {
        Some(1 + self.text.get(..offset)?.matches('\n').count() as u64)
    }
}

/// Where the key at the end of `path` starts in a TOML document.
fn toml_key(text: &str, path: &[&str]) -> Option<usize> {
    let root = DeTable::parse(text).ok()?;
    let mut table = Some(root.get_ref());
    let mut offset = None;
    for name in path {
        let (key, value) = table?.iter().find(|(key, _)| same_name(key.get_ref(), name))?;
        offset = Some(key.span().start);
        table = value.get_ref().as_table();
    }
    offset
}

/// Where the key at the end of `path` starts in a JSON document.
fn json_key(text: &str, path: &[&str]) -> Option<usize> {
    let root = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
    let root = root.ok()?.value?;
    let mut object = root.as_object();
    let mut offset = None;
    for name in path {
        let property = object?.properties.iter().find(|one| same_name(one.name.as_str(), name))?;
        offset = Some(property.name.start());
        object = property.value.as_object();
    }
    offset
}

struct NodeVisitor;

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number, a word, a list or a table")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_none<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Node, E> {
        Ok(Node::Flag(flag))
    }

    fn visit_u64<E>(self, x: u64) -> Result<Node, E> {
        Ok(Node::Whole(x))
    }

    fn visit_i64<E>(self, x: i64) -> Result<Node, E> {
        Ok(x.try_into().map_or(Node::Number(x as f64), Node::Whole))
    }

    fn visit_f64<E>(self, x: f64) -> Result<Node, E> {
        Ok(Node::Number(x))
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(Node::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let mut entries = indexmap::IndexMap::<String, Node>::new();
        while let Some(key) = map.next_key::<String>()? {
            if entries.contains_key(&key) {
                return Err(de::Error::custom(format!("`{}` is given twice", key.escape_debug())));
            }
            entries.insert(key, map.next_value()?);
        }
        Ok(Node::Map(entries.into_iter().collect()))
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

impl Serialize for Node {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Flag(flag) => flag.serialize(serializer),
            Self::Whole(x) => x.serialize(serializer),
            Self::Number(x) => x.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::List(items) => items.serialize(serializer),
            Self::Map(entries) => {
                serializer.collect_map(entries.iter().map(|(key, node)| (key, node)))
            }
        }
    }
}

impl Node {
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Whole(x) => Some(x as f64),
            Self::Number(x) => Some(x),
            _ => None,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Map(entries) = self else { return None };
        entries.iter().find(|(name, _)| same_name(name, key)).map(|(_, node)| node)
    }
}
