"""Clang's typed syntax tree of one C file, read on demand from the output of -ast-dump.

The dump has one node on each line, indented under its parent. It is used in place of libclang, which in version 14
does not tell an expression's operator, the parts of a `for`, or the function that a cleanup attribute calls.
"""

import re
from bisect import bisect
from collections.abc import Iterator
from functools import cached_property

NODE = re.compile(r"([|` -]*)(?:array_filler: )?(\S*) ?(.*)\n")
DECLARATION = re.compile(r"Decl (0x\w+)")
TYPE_DECLARATION = re.compile(r"-(?:TypedefDecl .* (\w+) '.*|RecordDecl .* ((?:struct|union) \w+) definition)\n")
FILE = re.compile(r"(/[^:\n]*):(\d+):\d+\b(?!\))")  # The name of an unnamed struct ends in a place and ")".
LINE = re.compile(r"line:(\d+)")
ADDRESS = re.compile(r"0x\w+")
NAME = re.compile(r"(\w+) '")
QUOTED = re.compile(r"'([^']*)'")
QUALIFIER = re.compile(r"\b(?:const|volatile|restrict)\b ?")


class Node:
    def __init__(self, kind: str, text: str, offset: int) -> None:
        self.kind, self.text, self.offset = kind, text, offset
        self.children: list[Node] = []

    @cached_property
    def type(self) -> str:
        """As written, with typedefs and without qualifiers."""
        found = QUOTED.search(self.text)
        return QUALIFIER.sub("", found[1]).strip() if found else ""

    @cached_property
    def name(self) -> str:
        """Of a declaration."""
        found = NAME.search(self.text)
        return found[1] if found else ""

    @property
    def id(self) -> str:
        return self.text.partition(" ")[0]

    @property
    def target(self) -> str:
        """The id of what a name, a member, a goto or a cleanup attribute refers to."""
        return str(ADDRESS.findall(self.text)[-1])

    @property
    def operator(self) -> str:
        return str(QUOTED.findall(self.text)[-1])

    def all(self, kind: str) -> list["Node"]:
        return [child for child in self.children if child.kind == kind]

    def walk(self) -> Iterator["Node"]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += node.children

    def bare(self) -> "Node":
        """The expression inside any parentheses and implicit conversions."""
        return self.children[0].bare() if self.kind in ("ParenExpr", "ImplicitCastExpr") else self


class Tree:
    def __init__(self, dump: str) -> None:
        self.dump = dump
        self.offsets = {found[1]: found.start() for found in DECLARATION.finditer(dump)}
        self.types = {found[1] or found[2]: found.start() for found in TYPE_DECLARATION.finditer(dump)}
        self.files = list(FILE.finditer(dump))
        self.nodes: dict[int, Node] = {}

    def node_at(self, offset: int) -> Node:
        """The node whose line holds this offset, with all below it."""
        offset = self.dump.rfind("\n", 0, offset) + 1
        if offset in self.nodes:
            return self.nodes[offset]
        parents: list[tuple[int, Node]] = []
        for line in NODE.finditer(self.dump, offset):
            depth, node = len(line[1]), Node(line[2], line[3], line.start())
            if parents and depth <= parents[0][0]:
                break
            while parents and depth <= parents[-1][0]:
                parents.pop()
            if parents and not node.kind.endswith("Comment"):
                parents[-1][1].children.append(node)
            parents.append((depth, node))
        return self.nodes.setdefault(offset, parents[0][1])

    def depth_at(self, offset: int) -> int:
        start = self.dump.rfind("\n", 0, offset)
        return self.dump.index("-", start) - start

    def declaration(self, node_id: str) -> Node | None:
        return self.node_at(self.offsets[node_id]) if node_id in self.offsets else None

    def first_declaration(self, node: Node) -> Node:
        previous = re.search(r" prev (0x\w+)", node.text)
        earlier = self.declaration(previous[1]) if previous else None
        return self.first_declaration(earlier) if earlier else node

    def named_type(self, name: str) -> Node | None:
        return self.node_at(self.types[name]) if name in self.types else None

    def fields(self, type_name: str) -> list[Node]:
        """Of a struct or union; none for any other type."""
        if unnamed := re.search(r" at /[^)]*\)$", type_name):
            # The record is the latest one before the declaration that first names it, and is indented as far.
            offset = self.dump.index(unnamed[0])
            depth = self.depth_at(offset)
            while offset >= 0:
                offset = self.dump.rfind("-RecordDecl ", 0, offset)
                if offset >= 0 and self.depth_at(offset) == depth:
                    return self.node_at(offset).all("FieldDecl")
        node = self.named_type(type_name)
        if node and node.kind == "TypedefDecl":
            if "*" in node.type:
                return []
            if node.type in self.types:
                return self.fields(node.type)
            node = next((self.declaration(each.id) for each in node.walk() if each.kind == "Record"), None)
        return node.all("FieldDecl") if node else []

    def top_level(self, kind: str) -> Iterator[tuple[str, int]]:
        """The line and the offset of each such declaration, so that the caller may leave most of them unread."""
        return ((found[1], found.start(1)) for found in re.finditer(rf"\n[|`]-{kind} (.*)", self.dump))

    def place(self, node: Node, within: str | None = None) -> tuple[str, int]:
        """The file and line of a declaration's name or an expression's end. Clang prints either only when it changes.

        For code from a macro in another file, `within` asks for the latest place in the given file."""
        end = self.dump.index("\n", node.offset)
        index = bisect(self.files, end, key=lambda found: found.start()) - 1
        if index < 0:
            return "", 0
        while within and index > 0 and self.files[index][1] != within:
            end, index = self.files[index].start(), index - 1
        line = LINE.match(self.dump, max(self.dump.rfind("line:", self.files[index].end(), end), 0))
        return self.files[index][1], int(line[1] if line else self.files[index][2])
