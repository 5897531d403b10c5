"""Baseline for frame rate: the dashboard as Streamlit's own docs would have it built.

A timed fragment steps LinUCB and redraws five `st.plotly_chart`s.

    streamlit run stock_app.py      add ?d3=0 to the address to leave out the 3-D chart
"""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

D, ARMS, DELTA, ROUNDS_PER_FRAME, MAX_POINT_COUNT = 3, 20, 0.05, 5, 500


def create_run() -> dict:
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((ARMS + 1, D))
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    return {
        "rng": rng,
        "theta": rows[0],
        "arms": rows[1:],
        "V": np.eye(D),
        "b": np.zeros(D),
        "S": np.zeros(D),
        "history": [],
    }


def play_round(run: dict) -> None:
    inverse, log_det = np.linalg.inv(run["V"]), np.linalg.slogdet(run["V"])[1]
    rho = 1 + np.sqrt(2 * np.log(1 / DELTA) + log_det)
    whitened = run["arms"] @ inverse
    bounds = whitened @ run["b"] + rho * np.sqrt((whitened * run["arms"]).sum(axis=1))
    arm, noise = run["arms"][np.argmax(bounds)], run["rng"].standard_normal()
    run["history"].append((rho, log_det, (run["S"] @ inverse @ run["S"] - log_det) / 2))
    run["V"] += np.outer(arm, arm)
    run["b"] += arm * (arm @ run["theta"] + noise)
    run["S"] += arm * noise


def build_figures(run: dict, with_3d: bool) -> list[go.Figure]:
    stride = 1 + len(run["history"]) // MAX_POINT_COUNT
    history, inverse = np.array(run["history"][::stride]), np.linalg.inv(run["V"])
    centre, rho = inverse @ run["b"], history[-1, 0]
    angles = np.linspace(0, 2 * np.pi, 64)
    circle = np.array([np.cos(angles), np.sin(angles)])
    x, y = centre[:2, None] + rho * np.linalg.cholesky(inverse[:2, :2]) @ circle
    traces = [go.Scatter(y=series, mode="lines") for series in history.T]
    traces.append(go.Scatter(x=x, y=y, mode="lines", fill="toself"))
    if with_3d:
        u, v = np.meshgrid(np.linspace(0, 2 * np.pi, 24), np.linspace(0, np.pi, 12))
        sphere = np.array([np.cos(u) * np.sin(v), np.sin(u) * np.sin(v), np.cos(v)]).reshape(3, -1)
        x, y, z = centre[:, None] + rho * np.linalg.cholesky(inverse) @ sphere
        traces.append(go.Mesh3d(x=x, y=y, z=z, alphahull=0, opacity=0.5))
    return [go.Figure(trace, {"height": 280, "uirevision": 1}) for trace in traces]


@st.fragment(run_every=0.1)  # shorter periods gave no more frames
def render_board() -> None:
    run = st.session_state.setdefault("run", create_run())
    for _ in range(ROUNDS_PER_FRAME):
        play_round(run)
    cells = st.columns(3) + st.columns(2)
    for i, figure in enumerate(build_figures(run, st.query_params.get("d3") != "0")):
        cells[i].plotly_chart(figure, key=f"chart{i}")


st.set_page_config(layout="wide")
render_board()
