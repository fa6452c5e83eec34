"""The panel as a page of its own, served by Voilà to this machine alone."""

import os
import secrets
import tempfile
import threading
import webbrowser
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import Any

from voila.app import Voila

# Voilà's page would fetch an icon font from the internet. This keeps the browser at home.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'"


class _Server(Voila):  # type: ignore[misc]
    announce: Callable[[str], None]

    def init_settings(self) -> Any:
        settings = super().init_settings()
        # With no folder of kernels to look in, the one kernel is this very Python.
        self.kernel_spec_manager.kernel_dirs = []
        return settings | {
            "headers": {"Content-Security-Policy": _POLICY},
            "ws_ping_timeout": 30_000,  # Tornado complains of the default, which is longer
        }

    def launch_browser(self) -> None:
        """Voilà calls this once it listens. Its own version would leave out the token."""
        self.announce(f"{self.connection_url}?token={self.token}")


def serve(port: int, announce: Callable[[str], None], *, browser: bool) -> None:
    """Run until interrupted. `announce` is given the address, on `port` or a free one near it."""

    def ready(address: str) -> None:
        announce(address)
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    # Voilà serves the files beside its notebook, so the notebook has a folder to itself.
    with tempfile.TemporaryDirectory() as folder:
        notebook = Path(folder, "symbolic-nll.ipynb")
        notebook.write_bytes(
            files("symbolic_nll.templates").joinpath("explorer.ipynb").read_bytes()
        )
        server = _Server()
        server.announce = ready
        transport = "--KernelManager.transport=" + ("tcp" if os.name == "nt" else "ipc")
        server.initialize([str(notebook), "--Voila.log_level=ERROR", transport])
        # Set last, so that no configuration file of the user's can open the server to others.
        server.ip, server.port, server.token = "127.0.0.1", port, secrets.token_hex(24)
        server.open_browser = True
        server.start()
