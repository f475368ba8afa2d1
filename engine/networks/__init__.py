"""Network definitions in torch, and the two ways to run one."""

import os

# These libraries read the switches on import, and any module here may be the first to import them.
os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", ORT_DISABLE_TELEMETRY="1")
