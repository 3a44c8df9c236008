"""Exit statuses, and the means to bring failures about."""

USAGE, INPUT, NO_NSYS, STORAGE, INTERRUPTED = 2, 3, 4, 5, 6
REPORT = b"NVIDIA Tegra Profiler Report 2030@2@1@5-1v0.\n"


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def faulty_nsys(folder, export, version="2031.1.0"):
    """Stands in for faults that a real nsys cannot be made to show on demand."""
    (folder / "r.nsys-rep").write_bytes(REPORT)
    tell = f'[ "$1" = --version ] && echo "NVIDIA Nsight Systems version {version}.0" && exit'
    return f"--nsys={script(folder / 'nsys', tell + chr(10) + export)}"
