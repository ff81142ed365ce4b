"""Finds the raw references that one function uses after a call that may have moved their objects.

This is an abstract interpretation of the syntax tree. The state is the set of local variables, or parts of them, that
hold a raw reference, each with the call that has made it stale, if one has. Paths join by union. The body is run again
until the states at its labels and loop heads stop growing.

An expression is "raw" if its value is a reference, points into an object or is a struct with such a part. An lvalue is
raw if it lies inside an object.

A MAY_GC_ON_FAILURE call makes references stale only where its result is false. If that result initializes a variable,
as in TRY, the call is noted as "name unless variable" until the variable is tested.
"""

import re
from collections.abc import Callable

from gc_check.marks import Marks, own_marks
from gc_check.syntax import Node

Path = tuple[str, ...]  # A variable's id, then members and indexes.
State = frozenset[tuple[Path, str]]
UNREACHABLE: State = frozenset()
ENTRY: Path = ("",)  # Held from the start like a reference, so it tells whether any call has collected.
RAW_TYPE = re.compile(r"(struct )?Object \*|Ref")
DATA_POINTER = re.compile(r"(void|char|u?int\d+_t|Ref) \*")  # Made from a reference, it may point into the object.
UNLESS = " unless "
CASTS = ("ImplicitCastExpr", "CStyleCastExpr")


def overlap(a: Path, b: Path) -> bool:
    return all(x == y or "?" in (x, y) for x, y in zip(a, b, strict=False))


def is_zero(node: Node) -> bool:
    if node.kind in (*CASTS, "ParenExpr"):
        return is_zero(node.children[0])
    return node.kind == "IntegerLiteral" and node.text.endswith(" 0")


class Flow:
    def __init__(self, marks: Marks, function: Node, returns_raw: Callable[[Node], bool | None]) -> None:
        self.marks, self.function, self.callee_returns_raw = marks, function, returns_raw
        self.locals = {
            node.id: node
            for node in function.walk()
            if node.kind in ("VarDecl", "ParmVarDecl") and not re.search("' (static|extern)", node.text)
        }
        self.computed_labels = {node.text.split()[-2] for node in function.walk() if node.kind == "AddrLabelExpr"}
        self.faults: dict[str, tuple[Node, str]] = {}
        self.callees: dict[str, Node] = {}
        self.returns_raw = False
        self.if_succeeded: State | None = None  # After the latest call, if that is MAY_GC_ON_FAILURE.
        self.labels: dict[str, State] = {}
        self.collections: list[str] = []  # These two only grow, so a slice tells what an operand has done.
        self.reads: list[Path] = []
        self.cleanups: list[Node] = []
        self.jumps: dict[str, list[tuple[str, int]]] = {"BreakStmt": [], "ContinueStmt": []}
        self.switches: list[State] = []
        self.has_grown = True
        while self.has_grown:
            self.has_grown = False
            self.seen: set[str] = set()
            self.state: State = frozenset({(ENTRY, "")})
            for parameter in function.all("ParmVarDecl"):
                self.fill((parameter.id,), parameter.type)
            self.run(function.all("CompoundStmt")[0])

    # Variables

    def raw_parts(self, type_name: str) -> list[Path]:
        if RAW_TYPE.fullmatch(type_name):
            return [()]
        if type_name.endswith("]"):
            return [("?", *part) for part in self.raw_parts(type_name[: type_name.rindex("[")].strip())]
        fields = self.marks.tree.fields(type_name)
        return [
            (field.name, *part)
            for field in fields
            if "GC_SAFE" not in own_marks(field)
            for part in self.raw_parts(field.type.replace("Object **", "Object *"))  # The items of a vector.
        ]

    def path(self, node: Node) -> Path | None:
        if node.kind == "DeclRefExpr":
            return (node.target,) if node.target in self.locals else None
        if node.kind == "ParenExpr":
            return self.path(node.children[0])
        if node.kind == "MemberExpr" and (member := re.search(r" \.(\w*) 0x", node.text)):
            whole = self.path(node.children[0])
            field = self.marks.named(node)
            return whole and (*whole, member[1] or (field.name if field else ""))
        if node.kind == "ArraySubscriptExpr" and "<ArrayToPointerDecay>" in node.children[0].text:
            whole, index = self.path(node.children[0].children[0]), node.children[1]
            return whole and (*whole, index.text.split()[-1] if index.kind == "IntegerLiteral" else "?")
        return None

    def write(self, path: Path, parts: list[Path]) -> None:
        self.state = frozenset(
            held
            for held in self.state
            if len(held[0]) < len(path) or not overlap(held[0], path) or ("?" in path and not held[1])
        )
        self.state = frozenset((other, call.removesuffix(UNLESS + path[0])) for other, call in self.state)
        if self.state and "GC_SAFE" not in own_marks(self.locals[path[0]]):
            self.state |= {((*path, *part), "") for part in parts}

    def fill(self, path: Path, type_name: str) -> None:
        self.write(path, self.raw_parts(type_name))

    def assign(self, path: Path, type_name: str, is_raw: bool) -> None:
        self.write(path, (self.raw_parts(type_name) or [()]) if is_raw else [])

    def read(self, path: Path, node: Node) -> bool:
        held = sorted(call for other, call in self.state if other[0] == path[0] and overlap(other, path))
        if held:
            self.reads.append(path)
        if held and held[-1]:
            message = (
                f"{self.locals[path[0]].name} is used after {held[-1].partition(UNLESS)[0]}, which may move its object"
            )
            self.faults.setdefault(path[0], (node, message))
        return bool(held)

    def collect(self, name: str) -> None:
        self.collections.append(name)
        self.state = frozenset((path, call or name) for path, call in self.state)

    # Expressions

    def unordered(self, node: Node, operands: list[Node]) -> list[bool]:
        """Runs operands that C may evaluate in any order."""
        results, collecting, using = [], {}, set()
        for index, operand in enumerate(operands):
            collections, reads = len(self.collections), len(self.reads)
            results.append(self.run(operand))
            if len(self.collections) > collections:
                collecting[index] = self.collections[-1]
            if results[-1] or len(self.reads) > reads:
                using.add(index)
        for index, name in collecting.items():
            if using - {index}:
                self.faults[node.id] = node, f"one operand has a raw reference, and another calls {name}"
        return results

    def invoke(self, callee: Node | None, collects: bool) -> None:
        if callee and (collects or callee.kind == "FunctionDecl"):
            self.callees[callee.id] = callee
        if collects:
            self.collect(callee.name if callee else "a marked pointer")
        if callee and (callee.all("C11NoReturnAttr") or "noreturn" in callee.type):
            self.state = UNREACHABLE

    def call(self, node: Node) -> bool:
        callee = self.marks.named(node.children[0])
        has_raw_argument = any(self.unordered(node, node.children))
        before = self.state
        self.invoke(callee, self.marks.value_collects(node.children[0]))
        self.if_succeeded = before if callee and "MAY_GC_ON_FAILURE" in own_marks(callee) else None
        for argument in map(Node.bare, node.children[1:]):  # A callee may write through an address that it gets.
            is_address = argument.kind == "UnaryOperator" and argument.operator == "&"
            if is_address and (path := self.path(argument.children[0])):
                self.fill(path, argument.children[0].type)
                if self.if_succeeded:
                    kept = {held for held in self.if_succeeded if not overlap(held[0], path)}
                    self.if_succeeded = frozenset(kept | {held for held in self.state if overlap(held[0], path)})
        known = self.callee_returns_raw(callee) if callee else None
        if known is None and has_raw_argument and DATA_POINTER.fullmatch(node.type):
            return not any(argument.type == "Arena *" for argument in node.children)  # Or else it is a copy.
        return bool(RAW_TYPE.fullmatch(node.type) or (self.raw_parts(node.type) if known is None else known))

    def cast(self, node: Node) -> bool:
        operand = node.children[0]
        if "ToBoolean>" in node.text or "<ToVoid>" in node.text:
            self.test(operand)
            return False
        is_raw = self.run(operand)
        is_load = "<LValueToRValue>" in node.text
        if (is_load or "<ArrayToPointerDecay>" in node.text) and (path := self.path(operand)):
            return self.read(path, node) and is_load
        if is_load and operand.bare().kind != "CompoundLiteralExpr":
            return bool(self.raw_parts(node.type))
        return is_raw or (node.kind == "CStyleCastExpr" and bool(RAW_TYPE.fullmatch(node.type)) and not is_zero(node))

    def test(self, node: Node) -> tuple[State, State]:
        """Runs a condition, and returns the states for true and false. A move does not change what is null."""
        node = node.bare()
        if node.kind == "CallExpr" and "'__builtin_expect'" in node.children[0].bare().text:
            return self.test(node.children[1])
        operator = node.operator if node.kind in ("UnaryOperator", "BinaryOperator") else ""
        if operator == "!" or (operator == "==" and is_zero(node.children[1])):
            return self.test(node.children[0])[::-1]
        if operator == "!=" and is_zero(node.children[1]):
            return self.test(node.children[0])
        if operator == ",":
            self.run(node.children[0])
            return self.test(node.children[1])
        if operator == "&&":
            self.state, early = self.test(node.children[0])
            true, false = self.test(node.children[1])
            return true, false | early
        if operator == "||":
            early, self.state = self.test(node.children[0])
            true, false = self.test(node.children[1])
            return true | early, false
        if node.kind == "ConditionalOperator":
            self.state, otherwise = self.test(node.children[0])
            first = self.test(node.children[1])
            self.state = otherwise
            true, false = self.test(node.children[2])
            return true | first[0], false | first[1]
        if is_zero(node):
            return UNREACHABLE, self.state
        if node.kind == "IntegerLiteral":
            return self.state, UNREACHABLE
        self.run(node)
        if path := self.path(node):
            true = frozenset(held for held in self.state if not held[1].endswith(UNLESS + path[0]))
            return true, frozenset(held for held in self.state if held[0] != path)
        return (node.kind == "CallExpr" and self.if_succeeded) or self.state, self.state

    def evaluate(self, node: Node) -> tuple[bool, State]:
        """Runs an expression. Returns whether it is raw, and the part of the state in which it may be true."""
        inner = node.bare()
        is_logical = inner.kind == "BinaryOperator" and inner.operator in ("&&", "||")
        if is_zero(inner) or is_logical or (inner.kind == "ConditionalOperator" and node.type in ("bool", "_Bool")):
            true, false = self.test(inner)
            self.state = true | false
            return False, true
        is_raw = self.run(node)
        return is_raw, (inner.kind == "CallExpr" and self.if_succeeded) or self.state

    def declare(self, variable: Node) -> None:
        is_raw, true = self.evaluate(variable.children[0]) if variable.text.endswith("cinit") else (False, self.state)
        false = {(path, call.partition(UNLESS)[0] + UNLESS + variable.id) for path, call in self.state - true if call}
        self.state = true or self.state
        self.assign((variable.id,), variable.type, is_raw)
        self.state |= {held for held in false if held[0][0] != variable.id}
        self.cleanups += variable.all("CleanupAttr")

    def leave(self, node: Node) -> None:
        is_raw, true = self.evaluate(node.children[0]) if node.children else (False, self.state)
        collected = max((call for path, call in true if path == ENTRY), default="")
        if collected and "MAY_GC_ON_FAILURE" in own_marks(self.function):
            self.faults[node.id] = node, f"it may succeed after {collected.partition(UNLESS)[0]}, which may collect"
        self.returns_raw |= is_raw
        self.leave_scopes(0, is_raw)
        self.state = UNREACHABLE

    def branch(self, condition: Node, then: Node, otherwise: Node | None = None) -> bool:
        self.state, false = self.test(condition)
        is_raw = self.run(then)
        after, self.state = self.state, false
        is_raw |= bool(otherwise and self.run(otherwise))
        self.state |= after
        return is_raw

    def operation(self, node: Node) -> bool:
        operator, first = node.operator, node.children[0]
        if operator in ("!", "&&", "||") or (operator in ("==", "!=") and is_zero(node.children[1])):
            true, false = self.test(node)
            self.state = true | false
            return False
        if operator == ",":
            return [self.run(child) for child in node.children][-1]
        results = self.unordered(node, node.children)
        path = self.path(first)
        if operator == "=":
            if path:
                self.assign(path, first.type, results[1])
            return results[1]
        if path and operator == "&":
            if first.type != "Slot" and not RAW_TYPE.fullmatch(first.type):  # Those are only written.
                self.read(path, node)
            return False
        if path:
            return self.read(path, node)
        if len(results) == 1:
            return results[0] and operator in ("*", "&", "__extension__")
        return any(results) and node.type.endswith("*")

    # Statements

    def jump(self, label: str) -> None:
        known = self.labels.get(label, UNREACHABLE)
        if not self.state <= known:
            self.labels[label] = known | self.state
            self.has_grown |= label in self.seen
        self.state = UNREACHABLE

    def arrive(self, label: str) -> None:
        self.seen.add(label)
        self.state |= self.labels.get(label, UNREACHABLE)

    def leave_scopes(self, depth: int, has_raw_result: bool = False) -> None:
        for cleanup in reversed(self.cleanups[depth:]):
            callee = self.marks.tree.declaration(cleanup.target)
            self.invoke(callee, self.marks.collects(callee))
            if callee and has_raw_result and self.marks.collects(callee):
                self.faults[cleanup.id] = cleanup, f"a raw reference is returned through {callee.name}"

    def breakable(self, node: Node, body: Node, *kinds: str) -> None:
        for kind in kinds:
            self.jumps[kind].append((kind + node.id, len(self.cleanups)))
        self.run(body)
        for kind in kinds:
            self.jumps[kind].pop()

    def loop(self, node: Node, before: Node | None, body: Node, step: Node | None, after: Node | None) -> None:
        done = UNREACHABLE
        self.arrive(node.id)
        if before and before.kind != "<<<NULL>>>":
            self.state, done = self.test(before)
        self.breakable(node, body, "BreakStmt", "ContinueStmt")
        self.arrive("ContinueStmt" + node.id)
        if step:
            self.run(step)
        if after:
            self.state, done = self.test(after)
        self.jump(node.id)
        self.state = done
        self.arrive("BreakStmt" + node.id)

    def run(self, node: Node) -> bool:
        """Applies a statement or an expression to the state, and tells whether it is raw."""
        children = node.children
        match node.kind:
            case "ImplicitCastExpr" | "CStyleCastExpr":
                return self.cast(node)
            case "CallExpr":
                return self.call(node)
            case "UnaryOperator" | "BinaryOperator" | "CompoundAssignOperator":
                return self.operation(node)
            case "ArraySubscriptExpr" if self.path(node):
                self.run(children[1])
            case "ArraySubscriptExpr":
                return self.unordered(node, children)[0]
            case "InitListExpr":
                return any(self.unordered(node, children))
            case "AtomicExpr":
                self.unordered(node, children)
                return bool(RAW_TYPE.fullmatch(node.type))
            case "IfStmt" | "ConditionalOperator":
                return self.branch(*children)
            case "BinaryConditionalOperator":
                return self.run(children[0]) | self.branch(Node("", "", node.offset), children[-1])
            case "UnaryExprOrTypeTraitExpr" | "TypedefDecl" | "RecordDecl" | "StaticAssertDecl":
                pass
            case "VarDecl" if node.id in self.locals:
                self.declare(node)
            case "CompoundStmt":
                depth = len(self.cleanups)
                results = [self.run(child) for child in children]
                self.leave_scopes(depth)
                del self.cleanups[depth:]
                return any(results[-1:])
            case "ReturnStmt":
                self.leave(node)
            case "WhileStmt":
                self.loop(node, children[0], children[1], None, None)
            case "DoStmt":
                self.loop(node, None, children[0], None, children[1])
            case "ForStmt":
                self.run(children[0])
                self.loop(node, children[2], children[4], children[3], None)
            case "SwitchStmt":
                self.run(children[0])
                self.switches.append(self.state)
                self.state = UNREACHABLE
                self.breakable(node, children[1], "BreakStmt")
                skipped = self.switches.pop()
                if not any(each.kind == "DefaultStmt" for each in children[1].children):
                    self.state |= skipped
                self.arrive("BreakStmt" + node.id)
            case "CaseStmt" | "DefaultStmt":
                self.state |= self.switches[-1]
                self.run(children[-1])
            case "BreakStmt" | "ContinueStmt":
                label, depth = self.jumps[node.kind][-1]
                self.leave_scopes(depth)
                self.jump(label)
            case "GotoStmt":
                self.jump(node.text.split("'")[1])
            case "IndirectGotoStmt":
                self.run(children[0])
                self.jump("*")
            case "LabelStmt":
                self.arrive(node.operator)
                if node.operator in self.computed_labels:
                    self.arrive("*")
                self.run(children[0])
            case _:
                return any([self.run(child) for child in children])
        return False
