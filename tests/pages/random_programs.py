"""Seeded programs that pass objects among all kinds of holders, and drop them. Each runs the same way every time."""

from random import Random

LOCALS = ["a", "b", "c"]
PLACES = [*LOCALS, "shared", "near[1]", "far[250]"]
# {n} is a node or null, {p} a place for one, {v} a local, and {k} a small number.
STATEMENTS = [
    "{p} = {n};",
    "{p} = {n};",
    "{p} = null;",
    "if ({v} != null) {v}.next = {n};",
    "list.add({n});",
    "if (!list.isEmpty()) {p} = list.remove(0);",
    "list.clear();",
    "map.put({k}, {n});",
    "{p} = map.remove({k});",
    "perThread.set({n});",
    "{p} = perThread.get();",
    'System.getProperties().put("held" + {k}, Optional.ofNullable({n}));',
    'System.getProperties().remove("held" + {k});',
    "{{ Node captured = {n}; supplier = () -> captured; }}",
    "{p} = supplier.get();",
    "{{ Node scoped = {n}; }}",
    "try {{ fail({n}); }} catch (Failure failure) {{ {p} = failure.node; }}",
    "{p} = descend({k}, {n});",
    'text = "text" + {k} + text.length();',
    "text = String.valueOf(text.isEmpty());",
    "near = Arrays.copyOf(near, 3);",
    "list = new LinkedList<>(list);",
    "System.gc();",
]

FRAME = """import java.util.*;
import java.util.function.*;

public class NAME {
    static class Node {
        Node next;
        Node(Node next) { this.next = next; }
    }

    static class Failure extends Exception {
        Node node;
    }

    static Node shared;
    static ThreadLocal<Node> perThread = new ThreadLocal<>();

    static void fail(Node node) throws Failure {
        Failure failure = new Failure();
        failure.node = new Node(node);
        throw failure;
    }

    static Node descend(int depth, Node node) {
        return depth == 0 ? node.next : descend(depth - 1, new Node(node));
    }

    public static void main(String[] args) {
        Node a = null, b = null, c = null;
        Node[] near = new Node[3], far = new Node[300];
        List<Node> list = new ArrayList<>();
        Map<Integer, Node> map = new HashMap<>();
        Supplier<Node> supplier = () -> null;
        String text = "";
        BODY
    }
}
"""


def program(name: str, seed: int, length: int) -> str:
    random = Random(seed)

    def statement() -> str:
        node = random.choice(["new Node(null)", f"new Node({random.choice(PLACES)})", random.choice(PLACES)])
        parts = {"n": node, "p": random.choice(PLACES), "v": random.choice(LOCALS), "k": random.randint(1, 2)}
        return random.choice(STATEMENTS).format(**parts)

    return FRAME.replace("NAME", name).replace("BODY", "\n        ".join(statement() for _ in range(length)))
