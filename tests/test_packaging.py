import os
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.running import Server


def test_a_wheel_serves_the_demo_outside_the_checkout(tmp_path):
    root, site = Path(__file__).parents[1], tmp_path / "site-packages"
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=root, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert (site / "langstate/site/pages/review_page.py").exists()
    assert (site / "langstate/site/.streamlit/config.toml").exists()
    command = [sys.executable, "-m", "langstate", "demo", "--no-browser", "--port"]
    env = {**os.environ, "TMPDIR": str(tmp_path)}
    with Server(*command, cwd=site, env=env) as server:
        assert server.http.get("/desk/desk.js").status_code == 200
        query = {"project": "Registrations (made-up demo)"}
        assert server.http.get("/api/v1/project", params=query).json()["progress"]["open"] == 22
