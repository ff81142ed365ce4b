"""The start-up cache keeps the class files that the JDK generates for proxies and method handles."""

from pathlib import Path

import pytest

from cached import Run, cache_file
from support import JDK, RELEASE, TENURE, compile_java, lines, run

SOURCE = Path(__file__).parent / "programs/generated/Proxies.java"
SECRET = "kept-from-the-cache"


def write_trouble(parent: str) -> None:
    Path("Trouble.java").write_text(f"public class Trouble extends {parent} {{}}")


@pytest.fixture(autouse=True)
def program() -> None:
    write_trouble("Exception")
    compile_java(Path("app"), SOURCE, Path("Trouble.java"))


def generate(*options: str) -> Run:
    words = ["-cp", "app", "Proxies", SECRET]
    result = Run.of(run(TENURE, "-XX:+PrintCacheUse", *options, *words))
    assert result.output == lines(JDK / "bin/java", "-XX:TieredStopAtLevel=1", *words)
    return result


def test_a_proxy_follows_the_classes_that_its_methods_name() -> None:
    first = generate()
    assert first.counts["generated"]["written"] > 1
    warm = generate()
    assert warm.counts["generated"]["read"] == first.counts["generated"]["written"]
    assert warm.counts["generated"]["written"] == 0
    assert SECRET.encode() not in cache_file().read_bytes()
    write_trouble("java.io.IOException")  # Both interfaces now allow it, though neither has changed.
    compile_java(Path("app"), Path("Trouble.java"))
    assert generate().output != warm.output


def test_a_damaged_proxy_is_made_again() -> None:
    generate()
    cache_file().write_bytes(cache_file().read_bytes().replace(b"Proxies$Right", b"Proxies$Wrong"))
    assert generate().counts["generated"]["damaged"] == 1


@pytest.mark.skipif(RELEASE >= 25, reason="the JDK itself fails with this property")
def test_a_proxy_is_generated_if_it_is_to_be_saved() -> None:
    generate()
    generate("-Djdk.proxy.ProxyGenerator.saveGeneratedFiles=true")
    assert list(Path().rglob("$Proxy*.class"))
