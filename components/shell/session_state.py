"""Typed access to `st.session_state`, which holds at most one instance of each state class."""

from collections.abc import Callable

import streamlit as st


def find_state[State](state_type: type[State]) -> State | None:
    """Return this viewer's instance of `state_type`, or None if there is none yet."""
    return st.session_state.get(state_type.__qualname__)


def get_state[State](state_type: type[State], create: Callable[[], State]) -> State:
    """Return this viewer's instance of `state_type`, which `create` builds on first use."""
    state = find_state(state_type)
    return store_state(create()) if state is None else state


def store_state[State](state: State) -> State:
    st.session_state[type(state).__qualname__] = state
    return state
