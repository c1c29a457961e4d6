//! The tools: their names, their schemas, what they may touch, and the functions behind them.
//! A doc comment on an argument is what the agent reads about it.

mod checking;
mod editing;
mod running;
mod work;

use anyhow::{Result, anyhow};
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use schemars::transform::RestrictFormats;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::mcp::Permissions;
use crate::mcp::call::Call;
use crate::mcp::reply::Reply;

pub fn all() -> Vec<Tool> {
    let groups = [work::tools, checking::tools, editing::tools, running::tools];
    groups.iter().flat_map(|tools| tools()).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Reads,
    Writes,
    Runs,
    RunsAndWrites,
}

impl Access {
    pub fn is_allowed(self, permissions: Permissions) -> bool {
        (permissions.may_write || !self.writes()) && (permissions.may_run || !self.runs())
    }

    fn writes(self) -> bool {
        matches!(self, Self::Writes | Self::RunsAndWrites)
    }

    pub fn runs(self) -> bool {
        matches!(self, Self::Runs | Self::RunsAndWrites)
    }

    /// The command that allows it.
    pub fn command(self) -> &'static str {
        match self {
            Self::Reads => "roadmap mcp",
            Self::Writes => "roadmap mcp --allow-write",
            Self::Runs => "roadmap mcp --allow-run",
            Self::RunsAndWrites => "roadmap mcp --allow-write --allow-run",
        }
    }

    fn annotations(self) -> ToolAnnotations {
        let annotations = ToolAnnotations::new().read_only(self == Self::Reads);
        // A project's tests can do anything.
        annotations.open_world(self.runs())
    }
}

type Function = dyn Fn(&Call, JsonObject) -> Result<Value> + Send + Sync;

pub struct Tool {
    pub definition: rmcp::model::Tool,
    pub access: Access,
    function: Box<Function>,
}

impl Tool {
    /// `Output` is what `function` passes to [`Call::reply`].
    pub fn new<Arguments: DeserializeOwned + JsonSchema + 'static, Output: JsonSchema>(
        name: &'static str,
        access: Access,
        description: &'static str,
        function: fn(&Call, Arguments) -> Result<Value>,
    ) -> Self {
        // Some clients follow no `$ref` in an input schema.
        let inlined = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
        let input = schema::<Arguments>(inlined);
        let output = schema::<Reply<Output>>(SchemaSettings::draft2020_12().for_serialize());
        let usage = usage(&input);
        Self {
            definition: rmcp::model::Tool::new(name, description, input)
                .with_raw_output_schema(output.into())
                .with_annotations(access.annotations()),
            access,
            function: Box::new(move |call, arguments| {
                let arguments = serde_json::from_value(arguments.into())
                    .map_err(|error| anyhow!("{error}\nhelp: `{name}` takes {usage}"))?;
                function(call, arguments)
            }),
        }
    }

    pub fn name(&self) -> &str {
        &self.definition.name
    }

    /// Whether a call with these arguments may edit the repository.
    pub fn writes(&self, arguments: &JsonObject) -> bool {
        let is_dry_run = arguments.get("dry_run") == Some(&Value::Bool(true));
        self.access.writes() && !is_dry_run
    }

    pub fn call(&self, call: &Call, arguments: JsonObject) -> Result<Value> {
        (self.function)(call, arguments)
    }
}

fn schema<T: JsonSchema>(settings: SchemaSettings) -> JsonObject {
    // Validators warn of Rust's own formats, such as `uint32`.
    let generator = settings
        .with_transform(RestrictFormats::default())
        .into_generator();
    let mut object = std::mem::take(generator.into_root_schema_for::<T>().ensure_object());
    object.remove("title");
    object.remove("description");
    object
}

/// Each argument with its type, as in `name (string), results (array)`.
fn usage(input: &JsonObject) -> String {
    let mut arguments = Vec::new();
    let properties = input.get("properties").and_then(Value::as_object);
    for (name, property) in properties.into_iter().flatten() {
        // An optional argument has two types, and the second is null.
        let kind = property["type"].get(0).unwrap_or(&property["type"]);
        arguments.push(format!("{name} ({})", kind.as_str().unwrap_or("any")));
    }
    arguments.join(", ")
}
