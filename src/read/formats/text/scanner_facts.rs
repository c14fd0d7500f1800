//! What a scanner's finding is about, in the same words for every scanner: `rule`, `title`, `package`, `version`,
//! `location` and `target`.
//!
//! One vulnerability is found in many packages, so its id alone names no finding. The title says where it was found,
//! and that tells two findings with one id apart from one scan to the next.

use cutline_core::queue::Record;
use serde_json::{Map, Value};

/// One finding in its report.
pub(super) struct Finding<'a> {
    pub own: &'a Value,
    /// The key of the list that the finding is in.
    pub list: &'a str,
    /// What the report says of the part that holds the list.
    pub around: &'a Value,
}

#[derive(Default)]
struct Facts {
    /// The vulnerability or the check.
    rule: String,
    /// The scanner's own words for the rule.
    summary: String,
    package: String,
    version: String,
    /// The file, or the resource in a cluster.
    location: String,
    /// The line, or the part of the file.
    place: String,
    /// The image, the folder or the project that was scanned.
    target: String,
}

impl Facts {
    fn into_value(self) -> Value {
        let package = joined(&[&self.package, &self.version], " ");
        let subject = if package.is_empty() { &self.location } else { &package };
        let title = joined(&[&joined(&[&self.rule, subject], " in "), &self.summary], ": ");
        let named = [
            ("rule", self.rule),
            ("title", title),
            ("package", self.package),
            ("version", self.version),
            ("location", self.location),
            ("place", self.place),
            ("target", self.target),
        ];
        let filled = named.into_iter().filter(|(_, text)| !text.is_empty());
        Map::from_iter(filled.map(|(name, text)| (name.to_owned(), text.into()))).into()
    }
}

/// The `texts` that are not empty, with `separator` between them.
fn joined(texts: &[&str], separator: &str) -> String {
    texts.iter().copied().filter(|text| !text.is_empty()).collect::<Vec<_>>().join(separator)
}

/// The text of the first of `choices` that has one.
fn first(choices: &[&Value]) -> String {
    choices.iter().map(|value| Record::show(value)).find(|text| !text.is_empty()).unwrap_or_default()
}

/// An image's name without its tag or digest, which change with every build.
fn untagged(image: &str) -> String {
    let image = image.split('@').next().unwrap_or(image);
    let name = image.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).map_or(image, |(name, _)| name);
    name.to_owned()
}

pub(super) fn of_grype(Finding { own, around, .. }: &Finding) -> Value {
    let vulnerability = &own["vulnerability"];
    let artifact = &own["artifact"];
    let scanned = &around["source"]["target"];
    let facts = Facts {
        rule: first(&[&vulnerability["id"]]),
        package: first(&[&artifact["name"]]),
        version: first(&[&artifact["version"]]),
        location: first(&[&artifact["locations"][0]["path"]]),
        target: scanned.as_str().map_or_else(|| untagged(&first(&[&scanned["userInput"]])), String::from),
        ..Facts::default()
    };
    let mut described = facts.into_value();
    // Grype gives a risk of 0 when it knows of no chance of an exploit, which is no evidence that there is none.
    let has_threat = vulnerability["epss"][0].is_object() || vulnerability["knownExploited"][0].is_object();
    if has_threat && !vulnerability["risk"].is_null() {
        described["risk"] = vulnerability["risk"].clone();
    }
    described
}

pub(super) fn of_trivy(Finding { own, list, around }: &Finding) -> Value {
    let resource = ["Namespace", "Kind", "Name"].map(|key| Record::show(&around[key]));
    let artifact = Record::show(&around["ArtifactName"]);
    let artifact = if around["ArtifactType"] == "container_image" { untagged(&artifact) } else { artifact };
    let resource = joined(&resource.each_ref().map(String::as_str), "/");
    // The target of a system's packages is the image's name with its tag.
    let file = if around["Class"] == "os-pkgs" { &Value::Null } else { &around["Target"] };
    let cause = &own["CauseMetadata"];
    let facts = Facts {
        rule: first(&[&own["VulnerabilityID"], &own["ID"], &own["RuleID"], &own["Name"]]),
        summary: first(&[&own["Title"]]),
        package: first(&[&own["PkgName"]]),
        version: first(&[&own["InstalledVersion"]]),
        location: first(&[&own["PkgPath"], &own["FilePath"], file]),
        place: joined(&[&first(&[&cause["Resource"]]), &first(&[&own["StartLine"], &cause["StartLine"]])], ":"),
        target: if resource.is_empty() { artifact } else { resource },
    };
    let mut described = facts.into_value();
    described["kind"] = list.to_lowercase().into();
    described
}

pub(super) fn of_snyk(Finding { own, around, .. }: &Finding) -> Value {
    let facts = Facts {
        rule: first(&[&own["id"], &own["publicId"]]),
        summary: first(&[&own["title"]]),
        package: first(&[&own["packageName"], &own["name"]]),
        version: first(&[&own["version"]]),
        location: first(&[&around["displayTargetFile"], &around["targetFile"]]),
        place: first(&[&own["msg"]]),
        target: first(&[&around["projectName"]]),
    };
    facts.into_value()
}

pub(super) fn of_gitlab(Finding { own, around, .. }: &Finding) -> Value {
    let location = &own["location"];
    let dependency = &location["dependency"];
    let identifier = &own["identifiers"][0];
    let summary = first(&[&own["name"], &own["message"]]);
    let rule = first(&[&identifier["value"], &identifier["name"]]);
    let facts = Facts {
        summary: if summary == rule { String::new() } else { summary },
        rule,
        package: first(&[&dependency["package"]["name"]]),
        version: first(&[&dependency["version"]]),
        location: first(&[&location["file"], &location["path"]]),
        place: first(&[&location["start_line"]]),
        target: first(&[&location["hostname"], &untagged(&first(&[&location["image"]])).into()]),
    };
    let mut described = facts.into_value();
    if let Some(kind) = around["scan"].get("type").or(own.get("category")) {
        described["kind"] = kind.clone();
    }
    described
}
