"""Labelled sentences as HTML, for the service's page and for Jupyter."""

from srl_syntax.drawing.sentences import Drawing, draw, render_stylesheet

__all__ = ["Drawing", "draw", "render_stylesheet"]
