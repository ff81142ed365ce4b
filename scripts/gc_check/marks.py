"""What the marks of base.h say about functions and function pointers, and the rule for storing one in another."""

import re
from collections.abc import Iterator

from gc_check.syntax import Node, Tree

COLLECTING = {"MAY_GC", "MAY_THROW", "MAY_GC_ON_FAILURE", "GC_POINT"}
JNI_FUNCTION = re.compile(r"\(\*\)\((JNIEnv|JavaVM|jvmtiEnv) ")


def own_marks(declaration: Node) -> set[str]:
    return {each.text.split('"')[1] for each in declaration.all("AnnotateAttr")}


class Marks:
    def __init__(self, tree: Tree, root: str) -> None:
        self.tree, self.root = tree, root

    def is_ours(self, declaration: Node) -> bool:
        return self.tree.place(declaration)[0].startswith(self.root)

    def type_collects(self, type_name: str) -> bool:
        """Whether this is a marked typedef, or a pointer to or an array of one."""
        name = re.fullmatch(r"(\w+)[ *]*(\[\w*\])*", type_name)
        typedef = self.tree.named_type(name[1]) if name else None
        return bool(typedef and own_marks(typedef) & COLLECTING)

    def collects(self, declaration: Node | None) -> bool:
        if not declaration:
            return False
        if own_marks(declaration) & COLLECTING or self.type_collects(declaration.type):
            return True
        # The tables of functions in jni.h and jvmti.h cannot be marked.
        return (
            declaration.kind == "FieldDecl"
            and bool(JNI_FUNCTION.search(declaration.type))
            and not self.is_ours(declaration)
        )

    def named(self, expression: Node) -> Node | None:
        """The declaration of the function, variable or field that an expression stands for."""
        node = expression.bare()
        if node.kind in ("DeclRefExpr", "MemberExpr"):
            return self.tree.declaration(node.target)
        if node.kind in ("ArraySubscriptExpr", "AtomicExpr") or (
            node.kind == "UnaryOperator" and node.operator in "*&"
        ):
            return self.named(node.children[0])
        return None

    def value_collects(self, expression: Node) -> bool:
        """A cast or a conversion to `void *` drops the mark: so an address is handed to machine code or a library."""
        if expression.type == "void *":
            return False
        node = expression.bare()
        if node.kind == "ConditionalOperator":
            return any(self.value_collects(arm) for arm in node.children[1:])
        return self.collects(self.named(node)) or self.type_collects(node.type)

    def stores(self, declaration: Node) -> Iterator[tuple[Node, bool]]:
        """Each value that is assigned, passed or returned, and whether its destination is marked."""
        for node in declaration.walk():
            if node.kind == "VarDecl" and node.text.endswith("cinit"):
                yield from self.initializers(node.children[0], self.collects(node))
            elif node.kind == "CompoundLiteralExpr":
                yield from self.initializers(node.children[0], False)
            elif node.kind == "BinaryOperator" and node.operator == "=":
                yield node.children[1], self.value_collects(node.children[0])
            elif node.kind == "AtomicExpr":
                yield from ((value, self.value_collects(node.children[0])) for value in node.children[1:])
            elif node.kind == "ReturnStmt" and node.children:
                yield node.children[0], self.type_collects(declaration.type.partition("(")[0])
            elif node.kind == "CallExpr":
                callee = self.named(node.children[0])
                parameters = callee.all("ParmVarDecl") if callee else []
                for index, argument in enumerate(node.children[1:]):
                    yield argument, index < len(parameters) and self.collects(parameters[index])

    def initializers(self, value: Node, is_marked: bool) -> Iterator[tuple[Node, bool]]:
        if value.kind != "InitListExpr":
            yield value, is_marked
            return
        chosen = self.tree.declaration(value.target) if " field Field " in value.text else None
        fields = [chosen] if chosen else self.tree.fields(value.type)
        for index, element in enumerate(value.children):
            yield from self.initializers(element, self.collects(fields[index]) if index < len(fields) else is_marked)

    def lost(self, declaration: Node) -> Iterator[tuple[Node, str]]:
        for value, is_marked in self.stores(declaration):
            if not is_marked and self.value_collects(value):
                source = self.named(value)
                yield value, f"{source.name if source else 'this'} may collect, but is stored in an unmarked pointer"
