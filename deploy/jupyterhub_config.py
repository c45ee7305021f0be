"""The Hub. `deploy/setup` copies this beside hub.json; put your own settings in local_config.py there."""

import json
from pathlib import Path

c = get_config()  # noqa: F821

here = Path(__file__).resolve().parent
hub = json.loads((here / "hub.json").read_text())
instructor, course = hub["instructor"], hub["course"]
staff, students = here.parent / "staff", here.parent / "students"


def path_for(environment: Path) -> dict[str, str]:
    return {"PATH": f"{environment}/bin:/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8"}


# Unix passwords, for the people named and nobody else. Passwords cross a network only under TLS.
c.JupyterHub.authenticator_class = "pam"
c.Authenticator.allowed_users = {instructor, *hub["assistants"], *hub["students"]}
c.Authenticator.allow_existing_users = False
c.JupyterHub.bind_url = f"http://127.0.0.1:{hub['port']}"
if hub["certificate"]:
    c.JupyterHub.bind_url = f"https://:{hub['port']}"
    c.JupyterHub.ssl_cert, c.JupyterHub.ssl_key = hub["certificate"], hub["key"]
c.ConfigurableHTTPProxy.command = [str(here.parent / "proxy/node_modules/.bin/configurable-http-proxy")]


def choose_environment(spawner) -> None:
    """Only the instructor's server has mlp-course. It runs in the course folder, where Formgrader looks."""
    environment, folder = (staff, course) if spawner.user.name == instructor else (students, ".")
    spawner.cmd = ["env", f"--chdir={folder}", str(environment / "bin/jupyterhub-singleuser")]
    spawner.environment = {**spawner.environment, **path_for(environment)}


c.Spawner.pre_spawn_hook = choose_environment
c.Spawner.http_timeout = 120

# Teaching assistants may start and use the instructor's server, and so Formgrader.
scopes = [f"{scope}!user={instructor}" for scope in ("access:servers", "servers")]
c.JupyterHub.load_roles = [{"name": "assistant", "users": hub["assistants"], "scopes": scopes}]

c.JupyterHub.services = [
    {
        "name": "grader-watch",
        "command": [str(staff / "bin/grader"), "watch"],
        "user": instructor,
        "cwd": course,
        "environment": path_for(staff),
    }
]

if (here / "local_config.py").exists():
    load_subconfig(str(here / "local_config.py"))  # noqa: F821
