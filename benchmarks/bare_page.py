"""The dashboard's baseline: a Streamlit page that redraws one heatmap."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

seed = st.toggle("Redraw")
st.plotly_chart(go.Figure(go.Heatmap(z=np.random.default_rng(int(seed)).random((16, 16)))))
