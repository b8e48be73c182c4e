//! A JSON Schema of experiment files, for editors.

use dopatime_runner::Link;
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
        Kind::Real | Kind::Reals => number(parameter, "number"),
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
    if matches!(parameter.kind, Kind::List | Kind::Reals) {
        let is_unique = parameter.kind == Kind::List;
        forms.push(
            json!({ "type": "array", "items": forms[0], "minItems": 1, "uniqueItems": is_unique }),
        );
    }
    if parameter.can_vary() {
        forms.push(json!({ "$ref": "#/definitions/draw" }));
    }
    forms
}

/// The tables that draw a value for each subject, or shift the subject's own.
fn draw() -> Value {
    let number = json!({ "type": "number" });
    let sd = json!({ "type": "number", "minimum": 0 });
    let link = json!({ "enum": Link::ALL.map(Link::name) });
    let mut shift = table(json!({ "add": number, "sd": sd, "link": link }));
    shift["required"] = json!(["add"]);
    shift["description"] = json!("In a condition: what is added to the subject's own value.");
    let normal = table(json!({ "mean": number, "sd": sd }));
    json!({ "anyOf": [normal, table(json!({ "typical": number, "sd": sd, "link": link })), shift] })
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

/// What a file may hold if its subjects are those of `task`, whose settings are the `definition`.
fn sections(task: &Task, definition: &str) -> Value {
    let settings = json!({ "$ref": format!("#/definitions/{definition}") });
    let named = json!({ "additionalProperties": settings });
    let mut group = json!({ "type": "object", "properties": { "conditions": named }, "additionalProperties": false });
    for Parameter { name, .. } in task.parameters {
        group["properties"][name] =
            json!({ "$ref": format!("#/definitions/{definition}/properties/{name}") });
    }
    let mut design = group.clone();
    design["properties"]["conditions"] =
        json!({ "type": "array", "items": { "type": "string" }, "minItems": 1 });
    let mut properties = json!({
        "set": settings,
        "groups": { "additionalProperties": group },
        "conditions": named,
        "theories": named,
        "designs": { "additionalProperties": design },
        "sweep": parameters(task, sweep),
    });
    if let Ok(model) = task.parameter(Task::MODEL) {
        properties[Task::MODEL] = json!({ "anyOf": single(model) });
    }
    json!({ "properties": properties })
}

/// The schema, generated from the declarations of the simulated tasks and of the `fitted` ones, whose
/// subjects follow a fitted model.
pub fn schema(fitted: &[&Task]) -> Value {
    let range = table(
        json!({ "from": { "type": "number" }, "to": { "type": "number" }, "count": { "type": "integer", "minimum": 2 } }),
    );
    let mut definitions = Map::new();
    definitions.insert(
        "range".into(),
        json!({ "anyOf": [range, { "type": "string", "description": "A,B,C or FROM:TO:COUNT" }] }),
    );
    definitions.insert("draw".into(), draw());
    let mut by_task = Vec::new();
    for task in TASKS {
        definitions.insert(task.name.into(), parameters(task, setting));
        let mut allowed = sections(task, task.name);
        if let Some(fitted) = fitted.iter().find(|fitted| fitted.name == task.name) {
            let name = format!("fitted-{}", task.name);
            let with_model = sections(fitted, &name);
            allowed =
                json!({ "if": { "required": [Task::MODEL] }, "then": with_model, "else": allowed });
            definitions.insert(name, parameters(fitted, setting));
        }
        by_task.push(
            json!({ "if": { "properties": { "task": { "const": task.name } } }, "then": allowed }),
        );
    }
    let section = |about: &str| json!({ "type": "object", "description": about });
    let mut properties = json!({
        "task": { "enum": TASKS.iter().map(|task| task.name).collect::<Vec<_>>() },
        "model": { "type": "string", "description": "A fitted model that the subjects follow, in place of the simulated network." },
        "seed": { "type": "integer", "minimum": 0 },
        "set": section("Settings that all groups start from."),
        "groups": section("Groups by name, each with the settings that it changes."),
        "conditions": section("Conditions that every subject does, each with the settings that it replaces or shifts."),
        "sweep": section("Parameters with the values at which to run every group."),
        "theories": section("For recover and design: rivals by name, each with the settings that it changes and frees."),
        "designs": section("For design: candidates by name, each with the settings that it changes."),
        "budget": { "type": "number", "minimum": 0, "description": "For design: one subject's testing time." },
        "trial_overhead": { "type": "number", "minimum": 0, "description": "For design: the time between trials." },
        "pilot": section("For power: the subjects, conditions and trials of the study that the effects were estimated from."),
    });
    for key in super::interpret::OTHER_KEYS {
        properties[key] = json!(true);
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
