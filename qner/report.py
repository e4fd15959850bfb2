"""Evaluation reports as one self-contained page, drawn by the code that the playground uses."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

STATIC = Path(__file__).parent / "static"

_DRAW = """
const reports = JSON.parse(document.getElementById("reports").textContent);
document.querySelector("main").append(...reports.map(([name, data]) => report(name, data)));
"""
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>qner evaluation</title>
<style>{style}</style>
<header><h1>qner</h1><p>Evaluation report</p></header>
<main><noscript class="card"><ul>{summary}</ul>Allow scripts to see the errors.</noscript></main>
<script id="reports" type="application/json">{data}</script>
<script type="module">{script}</script>
</html>
"""
_SUMMARY = "<li>{}: F-measure {f_measure:.1%}, precision {precision:.1%}, recall {recall:.1%}</li>"


def render_report(reports: Mapping[str, dict[str, Any]]) -> str:
    """The page for some of `/evaluate`'s objects, each under the name of its golden file."""
    style = (STATIC / "report.css").read_text("utf-8")
    script = (STATIC / "report.js").read_text("utf-8") + _DRAW
    page = _PAGE.format(
        policy=f"default-src 'none'; style-src {_allow(style)}; script-src {_allow(script)}",
        style=style,
        summary="".join(_SUMMARY.format(escape(name), **data) for name, data in reports.items()),
        # With no "<" in it, no question can end the element that holds it.
        data=json.dumps(list(reports.items())).replace("<", "\\u003c"),
        script=script,
    )
    # A file's name need not be valid Unicode.
    return page.encode(errors="replace").decode()


def _allow(source: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
