"""A hardened container, imitated in a mount namespace: a read-only root, no HOME, a noexec /tmp and any user."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from support import BUILD, JDK, ROOT, VM_NAME, Result, lines, run

ANY_USER = 54321
IS_ROOT = os.geteuid() == 0
# /tmp is hidden by a new one, so the image is moved to /mnt first.
CONTAINER = """
image=$1; shift
mount --bind "$image" /mnt
for point in $(findmnt -rn -o TARGET -t noproc,nosysfs,nodevtmpfs,nodevpts); do
    mount -o remount,bind,ro "$point" 2>/dev/null || true
done
mount -t tmpfs -o noexec,mode=1777 tmpfs /tmp
! touch /var/tmp/written /mnt/written 2>/dev/null || exit 99
cd /
exec "$@"
"""


def in_namespace(*command: str | Path) -> Result:
    result = run("unshare", "-m" if IS_ROOT else "-rm", *command)
    if result.stderr.startswith("unshare:"):
        pytest.skip("no mount namespace can be made here")
    return result


def in_container(image: Path, *command: str | Path) -> Result:
    # Only root can become a user that owns nothing. Another one is root of a user namespace.
    user = ["setpriv", f"--reuid={ANY_USER}", f"--regid={ANY_USER}", "--clear-groups"] if IS_ROOT else []
    environment = ["env", "-i", f"PATH=/mnt/usr/bin:{JDK}/bin:/bin"]
    return in_namespace("sh", "-ec", CONTAINER, "sh", image, *user, *environment, *command)


@pytest.fixture
def image(jar: Path) -> Iterator[Path]:
    """What an image's build leaves: Tenure in usr/, and app.jar."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        lines("cmake", "--install", BUILD, "--prefix", f"{folder}/usr")
        Path(folder, "var/cache").mkdir(parents=True)
        shutil.copy(jar, f"{folder}/app.jar")
        yield Path(folder)


def test_the_dockerfile_of_the_manual(image: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (recipe,) = re.findall(r"```dockerfile\n(.*?)```", (ROOT / "docs/startup.md").read_text(), re.DOTALL)
    (cache,) = re.findall(r"^ENV TENURE_CACHE=(.*)", recipe, re.MULTILINE)
    (step,) = re.findall(r"^RUN (.*)", recipe, re.MULTILINE)
    step = step.replace(" /", " /mnt/").replace("--self-test", "child")
    build = f'mount --bind "$0" /mnt; export PATH=/mnt/usr/bin:$PATH TENURE_CACHE=/mnt{cache}; {step}'
    result = in_namespace("sh", "-ec", build, image)
    assert result.returncode == 0, result.stderr

    command = [f"TENURE_CACHE=/mnt{cache}", "tenure", "-XX:+PrintCacheUse", "-jar", "/mnt/app.jar", "child"]
    result = in_container(image, *command)
    assert (result.returncode, result.stdout) == (0, f"{VM_NAME}\n"), result.stderr
    assert "the JDK's archive: loaded" in result.stderr and "the module graph: restored" in result.stderr
    assert re.search(r"verified: [1-9]\d* read,", result.stderr), result.stderr


def test_the_installed_home_serves_tools(image: Path) -> None:
    result = in_container(image, "sh", "-c", 'home=$(tenure --home); echo "$home"; "$home/bin/javac" -J-version')
    assert result.stdout == "/mnt/usr/libexec/tenure/home\n" and VM_NAME in result.stderr


def test_an_unpacked_tarball_needs_no_preparing(image: Path) -> None:
    shutil.rmtree(image / "usr/libexec")
    for file in image.glob("usr/lib/tenure/jdk[0-9]*"):
        file.unlink()
    result = in_container(image, "tenure", "-jar", "/mnt/app.jar", "property", "java.vm.name", "java.home")
    assert (result.stdout, result.stderr) == (f"{VM_NAME}\n{JDK}\n", "")
    assert "`tenure --prepare` has not made it" in in_container(image, "tenure", "--home").stderr


def test_prepare_makes_the_shared_home(image: Path) -> None:
    shutil.rmtree(image / "usr/libexec")
    lines("sh", "-c", 'umask 077; "$0" --prepare', image / "usr/bin/tenure")
    assert in_container(image, "tenure", "-jar", "/mnt/app.jar", "child").stdout == f"{VM_NAME}\n"
