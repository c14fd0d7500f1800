#!/usr/bin/env python3
"""Prints the part of GitHub's OpenAPI description that the stand-in is held to, without its prose.

Usage, with the npm package @octokit/openapi unpacked in package/:
    extract_openapi.py package > tests/product/consoles/stand_ins/github-openapi.json
"""
import json
import sys
from pathlib import Path
from typing import Any

REPOSITORY = "/repos/{owner}/{repo}/"
# The calls that cutline makes under a repository.
CALLS = {
    "code-scanning/alerts": ["get"],
    "code-scanning/alerts/{alert_number}": ["get", "patch"],
    "dependabot/alerts": ["get"],
    "dependabot/alerts/{alert_number}": ["get", "patch"],
    "issues": ["get"],
    "issues/comments": ["get"],
    "issues/{issue_number}": ["get", "patch"],
    "issues/{issue_number}/comments": ["get", "post"],
}
PROSE = {"description", "summary", "title", "example", "examples", "externalDocs", "tags"}


def extract(package: Path) -> dict[str, Any]:
    spec = json.loads((package / "generated/api.github.com.json").read_text())
    components: dict[str, dict[str, Any]] = {}

    def bare(node: Any, holds_names: bool = False) -> Any:
        if isinstance(node, list):
            return [bare(entry) for entry in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            section, name = node["$ref"].split("/")[2:]
            if name not in components.setdefault(section, {}):
                components[section][name] = None
                components[section][name] = bare(spec["components"][section][name])
        kept = (key for key in node if holds_names or not (key in PROSE or key.startswith("x-")))
        return {key: bare(node[key], key == "properties" and not holds_names) for key in kept}

    paths = {
        path: {method: bare(spec["paths"][REPOSITORY + path][method]) for method in methods}
        for path, methods in CALLS.items()
    }
    credit = "An extract of GitHub's REST API description, from the npm package @octokit/openapi."
    return {"credit": credit, "licence": (package / "LICENSE").read_text(), "paths": paths, "components": components}


if __name__ == "__main__":
    print(json.dumps(extract(Path(sys.argv[1])), separators=(",", ":")))
