"""The entry point of `streamlit run`: the pages, and the routes that are served beside them."""

import streamlit as st

from components.server import routes
from components.shell import navigation


def render_app() -> None:
    navigation.run_app(
        navigation.create_page("live", "play_circle", default=True),
        navigation.create_page("monitor", "monitoring"),
        navigation.create_page("explore", "science"),
        navigation.create_page("tour", "tour"),
    )


app = st.App(
    render_app,
    routes=routes.create_routes(),
    middleware=routes.MIDDLEWARE,
    lifespan=routes.run_background_tasks,
)
