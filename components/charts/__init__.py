"""Plotly figures as plain data. Nothing here calls Streamlit."""
