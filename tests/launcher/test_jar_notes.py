"""Which jar? The notes after an uncaught linkage error or failed cast."""

from pathlib import Path
from zipfile import ZipFile

import pytest

from support import TENURE, compile_java, run, write

APP = """
import java.net.*;
public class App {
  public static void main(String[] args) throws Exception {
    if (args.length == 0) new lib.Engine().start(1);
    URL[] jar = {new java.io.File(args[0]).toURI().toURL()};
    Class<?> twin = new URLClassLoader(jar, null).loadClass("lib.Engine");
    lib.Engine engine = (lib.Engine) twin.getConstructor().newInstance();
  }
}
"""

HOST = """
import java.nio.file.*;
import java.security.*;
public class Host extends ClassLoader {
  static class Source extends CodeSource {
    final String location = "of its own";
    Source(Path folder) throws Exception { super(folder.toUri().toURL(), (CodeSigner[]) null); }
  }
  public static void main(String[] args) throws Exception {
    byte[] app = Files.readAllBytes(Path.of(args[0], "App.class"));
    var domain = new ProtectionDomain(new Source(Path.of(args[0])), null);
    Class<?> type = new Host().defineClass("App", app, 0, app.length, domain);
    type.getMethod("main", String[].class).invoke(null, (Object) new String[0]);
  }
}
"""


@pytest.fixture(scope="module")
def jars(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder with app.jar, which needs a method that new.jar has and old.jar lacks, and with a corrupt.jar."""
    folder = tmp_path_factory.mktemp("jars") / "my 库"
    engine = "package lib; public class Engine { public void start(%s) {} }"
    compile_java(folder / "new", write(folder / "Engine.java", engine % "int gear"), write(folder / "App.java", APP))
    compile_java(folder / "old", write(folder / "Engine.java", engine % ""))
    for name, source, entry in (("app", "new", "App"), ("new", "new", "lib/Engine"), ("old", "old", "lib/Engine")):
        with ZipFile(folder / f"{name}.jar", "w") as archive:
            archive.write(folder / source / f"{entry}.class", f"{entry}.class")
    (folder / "corrupt.jar").write_bytes((folder / "new.jar").read_bytes()[:200])
    return folder


def notes(jars: Path, names: str, *args: str) -> list[str]:
    result = run(TENURE, "-cp", ":".join(f"{jars}/{name}.jar" for name in names.split()), "App", *args)
    assert result.returncode == 1
    return [line.replace(f"{jars}/", "") for line in result.stderr.splitlines() if line.startswith("Tenure: ")]


def test_a_missing_method_names_the_winner_and_the_shadowed_copy(jars: Path) -> None:
    assert notes(jars, "app old new") == [
        "Tenure: The call is in App, from app.jar.",
        "Tenure: lib.Engine was loaded from old.jar.",
        "Tenure: It shadows the copy in new.jar, which has that method.",
    ]


def test_a_missing_class_names_its_user_and_a_corrupt_jar(jars: Path) -> None:
    needed, corrupt, source = notes(jars, "app corrupt")
    assert needed == "Tenure: lib.Engine is needed by App."
    assert corrupt.startswith("Tenure: corrupt.jar is on the class path, but cannot be read")
    assert source == "Tenure: App was loaded from app.jar."


def test_a_missing_main_class_names_a_corrupt_jar(jars: Path) -> None:
    (corrupt,) = notes(jars, "corrupt new")
    assert "corrupt.jar" in corrupt


def test_a_code_source_may_have_fields_of_its_own(jars: Path, tmp_path: Path) -> None:
    result = run(TENURE, "-cp", compile_java(tmp_path, write(tmp_path / "Host.java", HOST)), "Host", jars / "new")
    assert result.returncode == 1
    assert f"Tenure: App was loaded from {jars}/new." in result.stderr


def test_a_cast_between_two_loaders_names_both_jars(jars: Path) -> None:
    assert notes(jars, "app new", f"{jars}/old.jar") == [
        "Tenure: One lib.Engine was loaded from old.jar by java.net.URLClassLoader.",
        "Tenure: One lib.Engine was loaded from new.jar by jdk.internal.loader.ClassLoaders$AppClassLoader.",
    ]
