//! A JSON Schema of experiment files, for editors.

use dopatime_tasks::{Kind, Parameter, TASKS, Task, Value as Setting};
use serde_json::{Map, Value, json};

fn number(parameter: &Parameter, kind: &str) -> Value {
    let (min, max) = parameter.range;
    json!({ "type": kind, "minimum": Setting::Number(min), "maximum": Setting::Number(max) })
}

fn table(properties: Value) -> Value {
    let required: Vec<&String> = properties.as_object().into_iter().flat_map(Map::keys).collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

/// The forms that one value of a parameter can take.
fn single(parameter: &Parameter) -> Vec<Value> {
    let plain = match parameter.kind {
        Kind::Real => number(parameter, "number"),
        Kind::Whole | Kind::List => number(parameter, "integer"),
        Kind::Flag => json!({ "type": "boolean" }),
        Kind::Choice(words) => json!({ "enum": words }),
    };
    [plain]
        .into_iter()
        .chain(parameter.optional.then(|| json!({ "enum": [null, "none"] })))
        .collect()
}

fn setting(parameter: &Parameter) -> Vec<Value> {
    let mut forms = single(parameter);
    if parameter.kind == Kind::List {
        forms.push(
            json!({ "type": "array", "items": forms[0], "minItems": 1, "uniqueItems": true }),
        );
    }
    if parameter.can_vary() {
        forms.push(table(json!({ "mean": number(parameter, "number"), "sd": { "type": "number", "minimum": 0 } })));
    }
    forms
}

fn sweep(parameter: &Parameter) -> Vec<Value> {
    let list = json!({ "type": "array", "items": { "anyOf": single(parameter) }, "minItems": 1, "uniqueItems": true });
    vec![list, json!({ "$ref": "#/definitions/range" })]
}

fn parameters(task: &Task, forms: fn(&Parameter) -> Vec<Value>) -> Value {
    let describe = |p: &Parameter| {
        (
            p.name.to_owned(),
            json!({ "description": format!("{} Default: {}.", p.meaning(), p.default()), "anyOf": forms(p) }),
        )
    };
    let properties: Map<_, _> = task.parameters.iter().map(describe).collect();
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}

/// The schema, generated from the tasks' declarations.
pub fn schema() -> Value {
    let range = table(
        json!({ "from": { "type": "number" }, "to": { "type": "number" }, "count": { "type": "integer", "minimum": 2 } }),
    );
    let mut definitions = Map::new();
    definitions.insert(
        "range".into(),
        json!({ "anyOf": [range, { "type": "string", "description": "A,B,C or FROM:TO:COUNT" }] }),
    );
    let mut by_task = Vec::new();
    for task in TASKS {
        definitions.insert(task.name.into(), parameters(task, setting));
        let settings = json!({ "$ref": format!("#/definitions/{}", task.name) });
        let named = json!({ "additionalProperties": settings });
        by_task.push(json!({
            "if": { "properties": { "task": { "const": task.name } } },
            "then": { "properties": { "set": settings, "groups": named, "theories": named, "designs": named, "sweep": parameters(task, sweep) } },
        }));
    }
    let section = |about: &str| json!({ "type": "object", "description": about });
    let mut properties = json!({
        "task": { "enum": TASKS.iter().map(|task| task.name).collect::<Vec<_>>() },
        "seed": { "type": "integer", "minimum": 0 },
        "set": section("Settings that all groups start from."),
        "groups": section("Groups by name, each with the settings that it changes."),
        "sweep": section("Parameters with the values at which to run every group."),
        "theories": section("For recover and design: rivals by name, each with the settings that it changes and frees."),
        "designs": section("For design: candidates by name, each with the settings that it changes."),
        "budget": { "type": "number", "minimum": 0, "description": "For design: one subject's testing time." },
        "trial_overhead": { "type": "number", "minimum": 0, "description": "For design: the time between trials." },
    });
    for key in super::KEYS {
        if properties.get(key).is_none() {
            properties[key] = json!(true);
        }
    }
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "dopatime experiment",
        "type": "object",
        "required": ["task"],
        "properties": properties,
        "additionalProperties": false,
        "allOf": by_task,
        "definitions": definitions,
    })
}
