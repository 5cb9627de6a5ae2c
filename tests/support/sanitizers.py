"""For the few tests that cannot hold in a sanitizer's build."""
import os

from harness import Skip


def skip_if_sanitized(reason):
    if os.environ.get("PMUX_SANITIZE", "") not in ("", "OFF"):
        raise Skip(f"not under a sanitizer: {reason}")
