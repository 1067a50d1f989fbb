"""A real Dovecot 2.3 on loopback, run from a temporary folder. Any user name logs in."""

import grp
import os
import pwd
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

PROGRAM = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
PASSWORD = "correct-horse"
CONFIG = """
base_dir = {home}/run
state_dir = {home}/state
log_path = {home}/log
protocols = imap
listen = 127.0.0.1
ssl = {ssl}
ssl_cert = <{home}/cert.pem
ssl_key = <{home}/key.pem
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
auth_failure_delay = 0
mail_fsync = never
mail_location = maildir:~/Maildir
passdb {{
  driver = static
  args = password={password} nodelay=y
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={home}/mail/%u
}}
service anvil {{
  chroot =
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {plain}
  }}
  inet_listener imaps {{
    port = {secure}
  }}
}}
"""


@contextmanager
def dovecot(ssl="yes"):
    account = pwd.getpwuid(os.geteuid()) if os.geteuid() else pwd.getpwnam("nobody")
    user, group = account.pw_name, grp.getgrgid(account.pw_gid).gr_name
    with TemporaryDirectory() as folder:
        home = Path(folder)
        shutil.chown(home, user, group)
        _certify(home)
        plain, secure = _free_ports()
        values = {"home": home, "user": user, "group": group, "plain": plain, "secure": secure}
        (home / "conf").write_text(CONFIG.format(**values, ssl=ssl, password=PASSWORD))
        with subprocess.Popen([PROGRAM, "-F", "-c", home / "conf"]) as process:
            try:
                _wait_for(plain, process)
                yield SimpleNamespace(plain=plain, secure=secure, certificate=home / "cert.pem")
            finally:
                process.terminate()


def _certify(home):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mail"
    command += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    subprocess.run(command.split(), cwd=home, check=True, capture_output=True)


def _free_ports():
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        return a.getsockname()[1], b.getsockname()[1]


def _wait_for(port, process):
    while process.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    raise RuntimeError("Dovecot did not start")
