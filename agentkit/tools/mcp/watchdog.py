"""Run a command, and end its whole process group when it or our parent is gone. POSIX only.

The MCP SDK cannot do this if we are killed, and it leaves the children of a server that exits by itself.
Usage: python watchdog.py PARENT_PID COMMAND [ARGUMENT]...
"""

import os
import signal
import subprocess
import sys
import threading
import time


def main(parent: int, command: list[str]) -> None:
    def watch_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os.killpg(0, signal.SIGKILL)

    if os.getpgrp() != os.getpid():
        os.setsid()  # The group that we end must be our own.
    try:
        server = subprocess.Popen(command)
    except OSError as error:
        sys.exit(f"cannot run {command[0]}: {error.strerror}")
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # The server gets it too, and we must outlast the server.
    threading.Thread(target=watch_parent, daemon=True).start()
    server.wait()
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
