"""The column mapper's question about which model is running."""

import streamlit as st

from .log_controls import LogControls
from .log_form import LogForm
from .model_names import MODEL_NAMES, get_model_kind

_ANSWER_KEY = "model-answer"
_EXAMPLES = (
    "An A/B test, or a bandit without context",
    "The same coefficients for all arms",
    "Such as LinUCB",
)


def render_model_question(controls: LogControls) -> bool:
    """Return whether the settings select the model of the answer, which may need more columns."""
    form = controls.selection.form
    if form.value.per_arm or _ANSWER_KEY not in st.session_state:
        st.session_state[_ANSWER_KEY] = get_model_kind(form.value)
    answer = st.radio(
        "**Model** · Which one is running?",
        list(MODEL_NAMES),
        format_func=MODEL_NAMES.__getitem__,
        captions=_EXAMPLES,
        key=_ANSWER_KEY,
        on_change=_clear_other_answers,
        args=(form,),
    )
    if answer == "means":
        return True
    controls.render_settings("features", "categories")
    settings = form.value
    # `per_arm` is invalid without these columns, so the answer is applied once they are set.
    if answer == "per_arm" and not settings.per_arm and settings.arm and settings.all_features:
        form.apply_changes(per_arm=True)
    is_complete = get_model_kind(form.value) == answer
    if not is_complete:
        st.caption(f"Choose {'the arm column' if settings.all_features else 'features'} to go on.")
    return is_complete


def _clear_other_answers(form: LogForm) -> None:
    has_features = st.session_state.get(_ANSWER_KEY) != "means"
    names = ["per_arm"] if has_features else ["per_arm", "features", "categories"]
    form.apply_changes(**dict.fromkeys(names))
