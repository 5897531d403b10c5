"""Render the player as one HTML document that loads nothing from a server or a network."""

import base64
import gzip
import html
import json
from collections.abc import Mapping
from functools import cache

from ..server import plotly_bundle, static_assets

# The policy allows inline scripts and the blob URLs of the embedded modules, and no network access.
_TEMPLATE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; \
script-src 'unsafe-inline' 'unsafe-eval' blob:; style-src 'unsafe-inline'; img-src data: blob:">
<title>{title}</title>
<style>
body {{ margin: 0.75rem; background: var(--st-background-color, #fff); }}
@media (prefers-color-scheme: dark) {{
  body {{ --st-background-color: #10151c; --st-text-color: #e6ebf2; --st-primary-color: #3d8fe8; }}
}}
{stylesheet}
</style>
</head>
<body>
<noscript>{summary}<p>The charts need JavaScript.</p></noscript>
<script type="module">
{loader_script}
const {{ importCompressedModule }} = await importModule("player/js/decompression.js");
await importCompressedModule("{compressed_plotly}");
const {{ startPlayer }} = await importModule("{entry_module}");
startPlayer(document.body, {argument});
</script>
</body>
</html>
"""


def compress_to_base64(content: bytes) -> str:
    """Return the text that `decompressBase64` in decompression.js turns back into `content`."""
    return base64.b64encode(gzip.compress(content, compresslevel=6, mtime=0)).decode()


def render_document(
    title: str, entry_module: str, argument: object = None, summary: Mapping[str, str] | None = None
) -> bytes:
    """Return a UTF-8 document that calls `startPlayer(document.body, argument)` of `entry_module`.

    `summary` is displayed only if JavaScript is disabled.
    """
    return _TEMPLATE.format(
        title=html.escape(title),
        stylesheet=static_assets.read_styles("player"),
        summary="".join(
            f"<p>{html.escape(f'{heading}. {text}')}</p>"
            for heading, text in (summary or {}).items()
        ),
        loader_script=static_assets.create_loader_script(),
        compressed_plotly=_compress_plotly(),
        entry_module=entry_module,
        # Escaping "<" keeps a string from closing the script element.
        argument=json.dumps(argument, separators=(",", ":")).replace("<", r"\u003c"),
    ).encode()


@cache
def _compress_plotly() -> str:
    return compress_to_base64(plotly_bundle.read_plotly_script().encode())
