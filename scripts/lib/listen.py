"""Runs a command with a socket that listens on loopback as its standard input, as inetd does.

The live view serves on it, and so can be reached from outside a private network namespace.
"""

import os
import socket
import sys

listener = socket.create_server(("127.0.0.1", 0))
os.dup2(listener.fileno(), 0)
os.execvp(sys.argv[1], sys.argv[1:])
