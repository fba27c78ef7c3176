"""Usage: pages.py drop|load FOLDER...

Takes the folders' files out of the operating system's page cache, or reads them into it. Neither needs root.
"""
import os
import pathlib
import sys

action, *folders = sys.argv[1:]
# Pages that wait to be written can't be dropped.
os.sync()
for folder in folders:
    for parent, _, names in pathlib.Path(folder).walk(on_error=sys.exit):
        for name in names:
            with open(parent / name, "rb", buffering=0) as file:
                if action == "drop":
                    os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
                else:
                    while file.read(1 << 20):
                        pass
