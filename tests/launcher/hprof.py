"""A strict reader of heap dumps with 4-byte ids."""

import struct
from dataclasses import dataclass, field
from pathlib import Path

REFERENCE = 2
FORMATS = {REFERENCE: "I", 4: "?", 5: "H", 6: "f", 7: "d", 8: "b", 9: "h", 10: "i", 11: "q"}
THREAD_ROOT = 0x08
ROOT_WORDS = {0x01: 2, 0x03: 3, 0x05: 1, THREAD_ROOT: 3}


@dataclass
class Type:
    parent: int
    statics: dict[str, int] = field(default_factory=dict)
    fields: list[tuple[str, int]] = field(default_factory=list)


class Dump:
    def __init__(self, path: Path) -> None:
        self.data = path.read_bytes()
        self.place = 0
        self.texts: dict[int, str] = {}
        self.names: dict[int, str] = {}
        self.types: dict[int, Type] = {}
        self.instances: dict[int, tuple[str, dict[str, int]]] = {}
        self.arrays: dict[int, tuple[int, ...]] = {}
        self.edges: dict[int, list[int]] = {}
        self.roots: list[int] = []
        self.threads: list[int] = []
        assert self.data.startswith(b"JAVA PROFILE 1.0.2\0")
        assert self.take("19xIq")[0] == 4
        while self.read_record() != 0x2C:
            pass
        assert self.place == len(self.data)

    def take(self, form: str) -> tuple[int, ...]:
        values = struct.unpack_from(">" + form, self.data, self.place)
        self.place += struct.calcsize(">" + form)
        return values

    def read_record(self) -> int:
        kind, _, length = self.take("BII")
        end = self.place + length
        if kind == 0x01:
            (text,) = self.take("I")
            self.texts[text] = self.data[self.place : end].decode()
        elif kind == 0x02:
            _, type_id, _, name = self.take("4I")
            self.names[type_id] = self.texts[name]
        elif kind == 0x1C:
            while self.place < end:
                self.read_entry()
            assert self.place == end
        self.place = end
        return kind

    def read_entry(self) -> None:
        kind, own = self.take("BI")
        if kind in ROOT_WORDS:
            self.take(f"{ROOT_WORDS[kind] - 1}I")
            self.roots.append(own)
            if kind == THREAD_ROOT:
                self.threads.append(own)
            return
        assert own not in self.edges
        self.take("I")
        if kind == 0x20:
            self.read_class(own)
        elif kind == 0x21:
            self.read_instance(own)
        else:
            length, detail = self.take({0x22: "II", 0x23: "IB"}[kind])
            self.arrays[own] = self.take(f"{length}{FORMATS[REFERENCE if kind == 0x22 else detail]}")
            self.edges[own] = [detail, *self.arrays[own]] if kind == 0x22 else []

    def read_class(self, own: int) -> None:
        self.edges[own] = list(self.take("6I"))
        self.types[own] = Type(self.edges[own][0])
        for _ in range(self.take("IHH")[2]):
            name, kind = self.take("IB")
            (value,) = self.take(FORMATS[kind])
            self.types[own].statics[self.texts[name]] = value
            self.edges[own] += [value] * (kind == REFERENCE)
        for _ in range(self.take("H")[0]):
            name, kind = self.take("IB")
            self.types[own].fields.append((self.texts[name], kind))

    def read_instance(self, own: int) -> None:
        type_id, length = self.take("II")
        end = self.place + length
        values: dict[str, int] = {}
        self.instances[own] = (self.names[type_id], values)
        self.edges[own] = [type_id]
        while type_id:
            for name, kind in self.types[type_id].fields:
                (values[name],) = self.take(FORMATS[kind])
                self.edges[own] += [values[name]] * (kind == REFERENCE)
            type_id = self.types[type_id].parent
        assert self.place == end

    def statics(self, name: str) -> dict[str, int]:
        return next(self.types[own].statics for own in self.types if self.names[own] == name)

    def reachable(self) -> set[int]:
        """Raises KeyError for a reference to what the dump lacks."""
        found = set(self.roots)
        waiting = list(found)
        while waiting:
            new = set(self.edges[waiting.pop()]) - found - {0}
            found |= new
            waiting += new
        return found
