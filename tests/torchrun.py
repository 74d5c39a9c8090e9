"""Start a program as two processes, as `torchrun` does."""

import socket
import subprocess
import sys

from tests.fakes import ROOT


def torchrun(*arguments):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}".split()
    command = [sys.executable, "-m", "torch.distributed.run", *options, *map(str, arguments)]
    subprocess.run(command, cwd=ROOT, check=True)
