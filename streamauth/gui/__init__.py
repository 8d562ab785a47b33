"""The Qt window. It only draws readings."""
