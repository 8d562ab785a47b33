"""Streams built on the public API alone. Installed as streamauth_plugins."""

import os

# onnxruntime makes its uploader and its device identifier as it loads, unless this is set by then.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
