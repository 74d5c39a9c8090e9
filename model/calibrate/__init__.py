"""Fit both models' heads and the scale of their confidence: python -m model.calibrate"""
