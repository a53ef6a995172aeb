"""The virtual environment in which the other scripts run sitegraph. It needs only Python and pip."""

import hashlib
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
CONSTRAINTS = ROOT / "constraints.txt"
_OLDEST_PYTHON = (3, 14)


def program(name: str, environment: Path = ENVIRONMENT) -> Path:
    return environment / ("Scripts" if sys.platform == "win32" else "bin") / name


def run(*command: object, folder: Path = ROOT) -> None:
    """Run a command, and end this script with its status if it fails."""
    if status := subprocess.call([str(part) for part in command], cwd=folder):
        sys.exit(status)


def install(environment: Path, *requirements: object) -> None:
    """Install at the versions that CI tests, into an environment that is made if need be."""
    if sys.version_info < _OLDEST_PYTHON:
        sys.exit(f"sitegraph needs Python 3.14 or later, and this is {sys.version.split()[0]}.")
    if not any(program("pip", environment).parent.glob("pip*")):
        # Linked, as `python -m venv` does it: a copy of a relocatable Python does not find the libraries beside it.
        venv.create(environment, with_pip=True, symlinks=sys.platform != "win32")
    run(program("python", environment), "-m", "pip", "install", "--quiet", "--constraint", CONSTRAINTS, *requirements)


def set_up(*, with_test_tools: bool) -> None:
    """Install this clone into `.venv`, unless it is there and neither its requirements nor the viewer changed."""
    viewer = (path for pattern in ("*.*", "src/**/*.*") for path in sorted((ROOT / "viewer").glob(pattern)))
    inputs = [ROOT / "pyproject.toml", CONSTRAINTS, *filter(Path.is_file, viewer)]
    wanted = hashlib.sha256(b"".join(path.read_bytes() for path in inputs)).hexdigest()
    stamp = ENVIRONMENT / ("installed-dev" if with_test_tools else "installed")
    if stamp.is_file() and stamp.read_text() == wanted:
        return
    print(f"Installing into {ENVIRONMENT}", flush=True)
    install(
        ENVIRONMENT,
        "--editable",
        *([f"{ROOT}[browser,embed,neo4j,postgres]", "--group", "dev"] if with_test_tools else [ROOT]),
    )
    stamp.write_text(wanted)
