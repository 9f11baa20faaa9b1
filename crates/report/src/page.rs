//! The report as one HTML file.

use serde::Serialize;

const SCRIPT: &str = include_str!("../bundle/report.js");
const STYLE: &str = include_str!("../bundle/report.css");
const LICENCES: &str = include_str!("../bundle/licences.md");
/// The browser itself then keeps the page off the network.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; font-src data:";

pub fn render_page(report: &impl Serialize) -> String {
    // Users' text is only ever in here, where nothing but `<` could end the element.
    let data = serde_json::to_string(report).expect("plain data").replace('<', "\\u003c");
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="dark">
<title>Refugium report</title>
<style>{STYLE}</style>
</head>
<body>
<noscript>This report needs JavaScript.</noscript>
<script type="application/json" id="report">{data}</script>
<script>{SCRIPT}</script>
<script type="text/plain" id="licences">{LICENCES}</script>
</body>
</html>
"#
    )
}
