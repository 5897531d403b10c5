"""Declare the pages, and render what surrounds them."""

from importlib import import_module
from pathlib import Path

import streamlit as st

from ..server import session_registry
from . import query_params
from .session_state import get_state, store_state

_ASSET_DIRECTORY = Path(__file__).parent


class _PagesByName(dict[str, st.Page]):
    """The pages of the current script run."""


def create_page(name: str, icon: str, default: bool = False) -> st.Page:
    """Declare the page `components.NAME.NAME_page`, which is imported when it is first opened."""

    def render_page() -> None:
        import_module(f"components.{name}.{name}_page").render_page()

    return st.Page(
        render_page, title=name.title(), icon=f":material/{icon}:", url_path=name, default=default
    )


def get_page(name: str) -> st.Page:
    return get_state(_PagesByName, _PagesByName)[name]


def run_app(*pages: st.Page) -> None:
    session_registry.get_current_session()  # registers it, so that it expires
    icon = _ASSET_DIRECTORY / "icon.svg"
    st.set_page_config("banditscope", icon, "wide", initial_sidebar_state=270)
    st.logo(_ASSET_DIRECTORY / "logo.svg", icon_image=icon)
    st.html(_ASSET_DIRECTORY / "shell.css")
    store_state(_PagesByName({page.title.lower(): page for page in pages}))
    current_page = st.navigation(pages, position="top")
    query_params.track_visit(current_page.url_path)
    current_page.run()
