"""Mount an ES module as a Streamlit component that has a channel to an `Endpoint`."""

import json
import uuid
from functools import cache
from typing import Any

import streamlit as st

from .session_registry import Endpoint, get_current_session


def mount_component(
    module_path: str, name: str, endpoint: Endpoint, data: dict[str, Any], *events: str
) -> Any:
    """Call the `renderComponent` export of `module_path`, which is relative to `components/`.

    Returns the values that the module passed to `setTriggerValue` for `events`.
    """
    session = get_current_session()
    session.endpoints[name] = endpoint
    channel = {"token": session.token, "name": name, "renderId": uuid.uuid4().hex}
    callbacks = {f"on_{event}_change": lambda: None for event in ("rerun", *events)}
    component = _register_component(module_path)
    return component(key=name, data=encode_data(data | {"channel": channel}), **callbacks)


def encode_data(data: dict[str, Any]) -> dict[str, str]:
    """Wrap `data` as text. Streamlit imports pandas to inspect any list or dict value."""
    return {"json": json.dumps(data)}


@cache
def _register_component(module_path: str) -> Any:
    script = f"""import {{ importModule }} from "banditscope/modules";
    const {{ renderComponent }} = await importModule("{module_path}");
    export default component =>
      renderComponent({{ ...component, data: JSON.parse(component.data.json) }});"""
    name = "banditscope_" + module_path.partition("/")[0]
    return st.components.v2.component(name, js=script, isolate_styles=False)
