"""What the tests and tools of the cross build share."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

BUILD = Path(os.environ.get("TENURE_AARCH64_BUILD", Path(__file__).resolve().parents[2] / "build-aarch64")).resolve()
INSTRUCTION_BYTES = 4


def run(*command: str | Path, **environment: str) -> str:
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, timeout=3600)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def disassemble(code: bytes) -> list[str]:
    """A target is given as its distance from the instruction."""
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(code)
        listing = run("aarch64-linux-gnu-objdump", "-Dz", "-b", "binary", "-m", "aarch64", file.name)
    instructions = []
    for address, text in re.findall(r"^ *([0-9a-f]+):\t\w+ \t(.*?)\s*(?://.*)?$", listing, re.M):
        words = text.split()
        if re.fullmatch(r"0x[0-9a-f]+", words[-1]):
            words[-1] = f"{int(words[-1], 16) - int(address, 16):+}"
        instructions.append(" ".join(words))
    return instructions
