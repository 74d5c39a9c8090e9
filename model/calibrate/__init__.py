"""Fit the writer's calibration, and the small model's rescaling: python -m model.calibrate"""
