"""tenure --bundle, and the images that jlink and jpackage make on Tenure."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from cached import FLAGS, Run
from support import JDK, ROOT, TENURE, VM_NAME, Result, compile_java, home, lines, refusal, run, started, write

ANY_USER = 54321
SECRET = "5ec2e75ec2e75ec2"
MANUAL = (ROOT / "docs/shipping.md").read_text()
needs_jmods = pytest.mark.skipif(not (JDK / "jmods").is_dir(), reason="this JDK has nothing for jlink to link")


def make_jar(path: Path, manifest: str, *files: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.writestr("META-INF/MANIFEST.MF", f"Manifest-Version: 1.0\n{manifest}\n".replace("\n", "\r\n"))
        for file in files:
            archive.write(file, file.name)
    return path


def wrapped(line: str) -> str:
    """A manifest's lines are short."""
    return "\n ".join(line[start : start + 60] for start in range(0, len(line), 60))


def make_bundle(*words: str | Path) -> Result:
    result = run(TENURE, "--bundle=dist", *words)
    assert result.returncode == 0, result.stderr
    return result


def bare(*command: str | Path) -> list[str | Path]:
    """With no HOME, no PATH and no locale."""
    return ["env", "-i", *command]


@pytest.fixture(scope="module")
def root(classes: Path, hot_classes: Path) -> Iterator[Path]:
    """A root with the C library, and in /opt/app what the manual's Dockerfile makes of Hot, with Show beside it."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory(prefix="builder") as work:
        make_jar(Path(work, "app.jar"), "Main-Class: Hot", *hot_classes.glob("*.class"), classes / "Show.class")
        (step,) = re.findall(r"^RUN (tenure .*)", MANUAL, re.MULTILINE)
        ((made, place),) = re.findall(r"^COPY --from=build /work/(\S+) /(\S+)", MANUAL, re.MULTILINE)
        environment = [f"PATH={TENURE.parent}:{JDK}/bin:/bin", f"HOME={work}", f"SECRET={SECRET}"]
        environment.append(f"JAVA_TOOL_OPTIONS=-Xbatch -Dtoken={SECRET}")
        result = run(*bare(*environment, "sh", "-c", "umask 077; " + step.replace("/work", work)))
        assert result.returncode == 0, result.stderr
        os.chmod(folder, 0o755)
        shutil.copytree(Path(work, made), Path(folder, place), copy_function=shutil.copy)  # With new times and inodes.
        shutil.copy(Path(work, "app.jar"), folder)
        write(Path(folder, "builder"), work)
        libraries = re.findall(r"(/\S+) \(0x", run("ldd", TENURE.parents[1] / "lib/tenure/libjvm.so").stdout)
        libraries += [
            str(Path(libraries[0]).with_name(name)) for name in ("libdl.so.2", "libpthread.so.0", "librt.so.1")
        ]
        for library in libraries:
            Path(folder + library).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(library, folder + library)
        if os.geteuid() == 0:
            lines("chown", "-R", f"{ANY_USER + 1}", Path(folder, place))
        yield Path(folder)


@pytest.fixture
def bundle(root: Path) -> Path:
    return root / "opt/app"


def in_chroot(root: Path, *command: str, options: str = "") -> Result:
    """As a user who can write nowhere in it."""
    chroot = shutil.which("chroot", path="/usr/sbin:/usr/bin") or "chroot"
    enter = [chroot, f"--userspec={ANY_USER}:{ANY_USER}"] if os.geteuid() == 0 else ["unshare", "-r", chroot]
    result = run(*bare(f"JDK_JAVA_OPTIONS={options}", f"SECRET={SECRET}", *enter, root, *command))
    if result.stderr.startswith(("unshare:", f"{chroot}: cannot change root")):
        pytest.skip("no root can be changed here")
    result.stderr = re.sub(r"^NOTE: Picked up .*\n", "", result.stderr)
    return result


def states(notes: str) -> list[str]:
    """What -XX:+PrintCacheUse says of each file."""
    return [line for line in notes.splitlines() if not re.search(r": \d|not written", line)]


def test_a_moved_bundle_uses_all_that_a_warm_run_uses(root: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("SECRET", SECRET)  # Hot generates a class from it.
    (program,) = re.findall(r'^ENTRYPOINT \["(.*)"\]', MANUAL, re.MULTILINE)
    flags = [*FLAGS, "-Duser.dir=/"]
    bundled = Run.of(in_chroot(root, program, options=" ".join(flags)))
    _, warm = (Run.of(run(TENURE, *flags, "-jar", root / "app.jar")) for _ in range(2))
    assert bundled.output == warm.output and bundled.is_warm
    assert states(bundled.notes) == states(warm.notes)
    # The counts themselves vary, with the locale and with how far the thread that reads ahead has come.
    assert [kind for kind, counts in warm.counts.items() if counts["read"] and not bundled.counts[kind]["read"]] == []
    assert bundled.counts["code"]["read"] > warm.counts["code"]["read"]  # It has what the run took from the JDK's part.


LATE = """
public class Late {
    public static void main(String[] args) throws Exception {
        System.out.println(switch (args[0]) {
            case "locale" -> String.format(java.util.Locale.GERMANY, "%,.2f", 1234.5);
            case "tool" -> java.util.spi.ToolProvider.findFirst("jar").isPresent();
            case "providers" -> java.util.Arrays.toString(java.security.Security.getProviders());
            case "socket" -> java.nio.channels.SocketChannel.open().supportedOptions().size();
            case "resource" -> new String(ClassLoader.getSystemResourceAsStream("id.txt").readAllBytes());
            case "nothing" -> "";
            default -> Class.forName(args[0]);
        });
    }
}
"""


def advice(module: str) -> str:
    return f"needs the module {module}, which this bundle lacks. Make the bundle again with --add-modules {module}.\n"


def test_the_bundle_of_a_small_program_is_small_and_says_what_it_lacks() -> None:
    main = 'public static void main(String[] a) { System.out.println(System.getProperty("java.vm.name")); }'
    compile_java(Path("."), write(Path("Hello.java"), f"public class Hello {{ {main} }}"))
    write(Path("private/notes.txt"), "")
    assert "Tenure:" not in make_bundle("Hello").stderr
    assert [entry.name for entry in Path("dist/app/classes").iterdir()] == ["Hello.class"]
    assert lines(*bare("dist/bin/Hello")) == [VM_NAME]
    assert sum(file.stat().st_size for file in Path("dist").rglob("*")) <= 45_000_000

    late = compile_java(Path("late"), write(Path("Late.java"), LATE))
    for words, module in [
        ("Late locale", "jdk.localedata"),
        ("Late tool", "jdk.compiler"),
        ("Late java.sql.Date", "java.sql"),
        ("Late sun.security.pkcs11.SunPKCS11", "jdk.crypto.cryptoki"),
        ("--add-modules=java.logging,java.sql Late nothing", "java.sql"),
        ("-XX:StartFlightRecording Late nothing", "jdk.jfr"),
        ("-agentlib:jdwp=help Late nothing", "jdk.jdwp.agent"),
    ]:
        assert run("dist/bin/java", "-cp", late, *words.split()).stderr.count(advice(module)) == 1, words


def test_what_the_first_run_did_not_use_gives_the_same_results() -> None:
    late = compile_java(Path("late"), write(Path("Late.java"), LATE))
    write(late / "static/.well-known/id", "")
    write(late / os.fsdecode("café.txt".encode("latin-1")), "")
    # As in a Maven repository, the first jar names one that does not lie beside it.
    jars = [make_jar(Path("a/first.jar"), "Class-Path: last.jar")]
    jars += [make_jar(Path(name, f"{name}.jar"), "", write(Path(name, "id.txt"), name)) for name in ("middle", "last")]
    class_path = ":".join(map(str, [late, *jars, "plugins"]))
    notes = make_bundle("-cp", class_path, "Late", "nothing").stderr
    assert "static/.well-known. If" in notes and "there is no plugins," in notes
    for word in ("locale", "providers", "socket", "resource"):
        result = run("dist/bin/Late", word)
        assert (result.stdout, result.stderr) == (run(JDK / "bin/java", "-cp", class_path, "Late", word).stdout, "")
    assert "jdk.compiler" not in Path("dist/release").read_text()


def test_a_bundle_has_nothing_of_its_builder(root: Path, bundle: Path) -> None:
    entries = list(bundle.rglob("*"))
    files = [entry for entry in entries if entry.is_file()]
    assert not any(entry.is_symlink() for entry in entries)
    assert [file.name for file in files if file.suffix == ".jsa"] == []
    private = [SECRET.encode(), bytes.fromhex(SECRET)[::-1], (root / "builder").read_bytes(), b"tenure-draft/"]
    assert [(file, text) for file in files for text in private if text in file.read_bytes()] == []


def test_a_bundle_writes_nothing(bundle: Path, tmp_path: Path) -> None:
    before = {entry: entry.stat().st_mtime_ns for entry in bundle.rglob("*")}
    lines("env", f"SECRET={SECRET[::-1]}", bundle / "bin/app")
    assert {entry: entry.stat().st_mtime_ns for entry in bundle.rglob("*")} == before
    assert list((tmp_path / "cache").iterdir()) == []


def test_a_child_process_runs_on_the_bundle(root: Path) -> None:
    result = in_chroot(root, "/opt/app/bin/java", "-cp", "/app.jar", "Show", "child")
    assert (result.stdout, result.stderr) == (f"{VM_NAME}\n", "")


def test_a_compiler_sees_all_of_the_jdk_and_images_need_no_library_of_the_system(root: Path) -> None:
    result = run(TENURE, f"--bundle={root}/javac", "-m", "jdk.compiler/com.sun.tools.javac.Main", "--version")
    assert result.returncode == 0, result.stderr
    assert "public class Date" in in_chroot(root, "/javac/bin/jdk.compiler", "-Xprint", "java.sql.Date").stdout
    source = """public class Draw { public static void main(String[] a) throws Exception {
        javax.imageio.ImageIO.setUseCache(false);
        var image = new java.awt.image.BufferedImage(8, 8, 1);
        System.out.println(javax.imageio.ImageIO.write(image, "jpeg", java.io.OutputStream.nullOutputStream())); } }"""
    result = in_chroot(root, "/javac/bin/java", "/" + write(root / "Draw.java", source).name)
    assert (result.stdout, result.stderr) == ("true\n", "")


def test_a_file_that_others_could_write_is_passed_over(bundle: Path) -> None:
    shutil.copytree(bundle, "copy")
    command = ["env", "JDK_JAVA_OPTIONS=-XX:+PrintCacheUse", "copy/bin/app"]
    Path("copy/lib/server/application.records").chmod(0o664)
    assert "the application's part: another user could have written" in run(*command).stderr
    Path("copy/lib/server/libjvm.so").chmod(0o775)  # As a copy under the umask 002 has it.
    assert "the application's part: loaded" in run(*command).stderr


def test_agents_and_reports_work(bundle: Path, hot_classes: Path) -> None:
    agent = make_jar(Path("agent.jar"), "Premain-Class: Patcher", *hot_classes.glob("Patcher*"))
    patched = run("env", f"JDK_JAVA_OPTIONS=-javaagent:{agent} --profile=profile.html", bundle / "bin/app")
    assert patched.stdout.splitlines() == lines(JDK / "bin/java", f"-javaagent:{agent}", "-jar", bundle / "app/app.jar")
    assert "Hot" in Path("profile.html").read_text()
    with started(bundle / "bin/java", "-cp", bundle / "app/app.jar", "Show", "hook") as process:
        for command in (bundle / "bin/tenure", TENURE):
            assert "heap" in "".join(lines(command, "--inspect", str(process.pid))).lower()


REPORTER = """
package sample;
public class Reporter {
    public static void premain(String text) { System.out.println(text); }
    public static void main(String[] args) throws Exception {
        System.out.println(System.getProperty("word") + " " + java.util.List.of(args));
        for (String name : new String[] {"near.txt", "far.txt", "last.txt", "loose.txt", ".env"})
            System.out.println(java.util.Collections.list(ClassLoader.getSystemResources(name)).size());
        try { java.util.logging.Logger.getLogger(null); } catch (NullPointerException e) {
            for (var frame : e.getStackTrace()) System.out.println(frame.toString().contains("@"));
        }
        System.out.println(Class.forName("java.sql" + ".Date".trim()).getModule());
        java.nio.file.Files.writeString(java.nio.file.Path.of(args[0], "written.txt"), "data");
    }
}
"""


def test_all_that_a_class_path_names_comes_along(tmp_path: Path) -> None:
    source = tmp_path / "源 code"
    compile_java(source / "classes", write(tmp_path / "Reporter.java", REPORTER))
    near, far, last = (write(tmp_path / f"{name}.txt", name) for name in ("near", "far", "last"))
    make_jar(source / "last/same.jar", "", last)
    make_jar(source / "far/same.jar", wrapped(f"Class-Path: {(source / 'last/same.jar').as_uri()}"), far)
    make_jar(source / "jars/lib/a b.jar", "Class-Path: ../first.jar", near)
    make_jar(source / "jars/first.jar", "Class-Path: lib/a%20b.jar ../far/same.jar gone.jar")
    nested = "class Nested { javax.naming.Name[] name; }"
    inner = make_jar(Path("inner.jar"), "", *compile_java(Path("nested"), write(Path("N.java"), nested)).iterdir())
    make_jar(source / "jars/outer.jar", "", inner)
    agent = make_jar(source / "agent.jar", "Premain-Class: sample.Reporter")
    write(source / "classes/loose.txt", "")
    write(source / "classes/.env", "")
    options = f'-cp "{source}/jars/*:{source}/classes"\r\n"-javaagent:{agent}=a=b"\r\n"-Dword=$BUNDLE \\\\ é"\r\n'
    made = make_bundle(f"@{write(tmp_path / 'options', options)}", "sample.Reporter", source / "classes")
    shutil.rmtree(source)
    moved = Path("dist").rename("移动 here")
    output = lines(*bare(moved / "bin/Reporter", ".", "@options", "-J-x"))
    assert output[:7] == ["a=b", "$BUNDLE \\ é [., @options, -J-x]", "1", "1", "1", "1", "0"]
    assert output[7:] == made.stdout.splitlines()[7:] and output[-1] == "module java.sql"
    assert not list(moved.rglob("written.txt"))
    assert " java.naming " in (moved / "release").read_text()


def test_a_module_is_bundled_and_a_bundle_is_replaced_only_if_asked(bundle: Path) -> None:
    main = "package p; public class Main { public static void main(String[] a) {"
    main += "System.out.println(ModuleLayer.boot().modules()); } }"
    sources = write(Path("module-info.java"), "module my.app { requires java.xml; }"), write(Path("Main.java"), main)
    compile_java(Path("mods/my.app"), *sources)
    command = ["-p", "mods", "--add-modules", "java.prefs", "-m", "my.app/p.Main"]
    shutil.copytree(bundle, "dist")
    assert "give --replace" in refusal(TENURE, "--bundle=dist/", *command)
    assert run(TENURE, "--bundle=dist", "--replace", "-cp", "mods/my.app", "Absent").returncode == 1
    assert Path("dist/bin/app").exists()
    make_bundle("--replace", *command)
    shutil.rmtree("mods")
    (modules,) = lines(*bare("dist/bin/my.app"))
    assert all(name in modules for name in ("my.app", "java.xml", "java.prefs")) and "java.sql" not in modules
    assert not Path("dist/bin/app").exists() and not list(Path().glob(".*"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--bundle"], "give --bundle=FOLDER"),
        (["--bundle=dist"], "give --bundle=FOLDER"),
        (["--bundle=jars", "--replace", "Show"], "is not a bundle"),
        (["--bundle=.", "--replace", "Show"], "a new folder"),
        (["--bundle=no/dist", "Show"], "cannot write to no"),
        (["--bundle=dist", "-version"], "needs a program"),
        (["--bundle=dist", str(ROOT / "examples/Car.java")], "takes no source file"),
        (["--bundle=dist", "-javaagent:gone.jar", "-jar", "jars/show.jar"], "gone.jar is not a file"),
        (["-Xmx1g", "--bundle=dist", "Show"], "must be the first word"),
    ],
)
def test_bad_requests_leave_nothing(jar: Path, words: list[str], message: str) -> None:
    before = set(Path().iterdir())
    assert message in refusal(TENURE, *words)
    assert set(Path().iterdir()) == before


def test_a_failed_run_leaves_nothing(jar: Path) -> None:
    before = set(Path().iterdir())
    result = run(TENURE, "--bundle=dist", "-jar", jar, "exit", "7")
    assert result.returncode == 7 and "no folder was written" in result.stderr
    assert set(Path().iterdir()) == before


def test_an_interrupted_run_leaves_nothing(jar: Path) -> None:
    before = set(Path().iterdir())
    command: list[str | Path] = [TENURE, "--bundle=dist", "-jar", jar, "hook"]
    with started(*command):
        assert "another process is making" in refusal(*command)
    with started(*command) as process:  # It clears away the draft of the one that was killed.
        process.terminate()
        assert process.communicate()[0] == "hook ran\n" and process.returncode == 128 + signal.SIGTERM
    assert set(Path().iterdir()) == before


@needs_jmods
def test_jlink_puts_tenure_into_its_image(jar: Path) -> None:
    lines(home() / "bin/jlink", "--add-modules", "java.base", "--add-options=-Dadded=yes", "--output", "image")
    shutil.copytree("image", "moved", copy_function=shutil.copy)
    shutil.rmtree("image")
    result = run(*bare("moved/bin/java", "-XX:+PrintCacheUse", "-jar", jar, "property", "java.vm.name", "added"))
    assert result.stdout == f"{VM_NAME}\nyes\n" and "the module graph: restored" in result.stderr


@needs_jmods
def test_jpackage_puts_tenure_into_its_image(jar: Path) -> None:
    options = ["--type", "app-image", "--name", "show", "--add-modules", "java.base"]
    lines(home() / "bin/jpackage", *options, "--input", jar.parent, "--main-jar", jar.name)
    assert lines(*bare("show/bin/show", "property", "java.vm.name")) == [VM_NAME]
    assert not Path("show/lib/runtime/bin").exists()


def test_the_recipe_for_ci_keeps_the_cache(app: Path) -> None:
    (recipe,) = re.findall(r"```sh\n(export TENURE_CACHE.*?)```", MANUAL, re.DOTALL)
    job = ["sh", "-ec", f'{recipe}"$@"', "sh", str(TENURE), *FLAGS, "-cp", "app", "Hot"]
    assert not Run.of(run(*job)).is_warm
    restore = "mkdir next; cp -r app .tenure-cache next; chmod -R a+w next"
    subprocess.run(restore, shell=True, check=True)
    os.chdir("next")
    assert Run.of(run(*job)).is_warm
