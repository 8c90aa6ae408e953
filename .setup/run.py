"""Sets everything up in .venv, with nothing but Python, and then runs the tests or the inspector.

python .setup/run.py test [pytest's arguments]
python .setup/run.py demo       (or any other arguments of `inspector`)
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Install the project, unless that was done since pyproject.toml last changed."""
    stamp, wanted = ENVIRONMENT / f"installed{extras}", (ROOT / "pyproject.toml").read_bytes()
    if not stamp.exists() or stamp.read_bytes() != wanted:
        print(f"Installing into {ENVIRONMENT}; this takes a few minutes, once.", flush=True)
        venv.create(ENVIRONMENT, with_pip=True)
        pip = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check"]
        subprocess.run([*pip, "--editable", f".{extras}"], cwd=ROOT, check=True, stdout=sys.stderr)
        stamp.write_bytes(wanted)


def install_qt_libraries(even_without_display: bool) -> None:
    """A bare Debian or Ubuntu lacks libraries that Qt needs."""
    if not shutil.which("apt-get"):
        return
    probe = (
        "from inspector.gui.launch import has_display, missing_packages\n"
        f"if {even_without_display} or has_display(): print(*missing_packages())"
    )
    packages = subprocess.check_output([PYTHON, "-c", probe], text=True).split()
    root = [] if os.geteuid() == 0 else ["sudo"]
    if packages and all(map(shutil.which, root)):
        print("Qt needs these system packages, so apt installs them:", *packages, flush=True)
        for step in (["update"], ["install", "--yes", *packages]):
            subprocess.run([*root, "apt-get", "--quiet", *step], stdout=sys.stderr)


def main(words: list[str]) -> int:
    testing = words[:1] == ["test"]
    try:
        install("[dev]" if testing else "")
        install_qt_libraries(testing)
    except subprocess.CalledProcessError:
        sys.exit("The set-up failed; the cause is above.")
    if testing:
        return subprocess.call([PYTHON, "-m", "pytest", *words[1:]], cwd=ROOT)
    return subprocess.call([PYTHON, "-m", "inspector", *words])


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Anomaly Inspector needs Python 3.11 or later.")
    sys.exit(main(sys.argv[1:]))
