import static org.objectweb.asm.Opcodes.*;

import com.sun.tools.attach.VirtualMachine;
import java.io.IOException;
import java.lang.instrument.*;
import java.lang.invoke.*;
import java.lang.management.*;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.security.ProtectionDomain;
import java.util.*;
import java.util.concurrent.atomic.*;
import java.util.function.*;
import java.util.jar.*;
import org.objectweb.asm.*;
import org.objectweb.asm.tree.*;

/** An agent and its program. Each argument names a scenario, which throws unless it sees what HotSpot does. */
public class Scenarios {
    static final int HOT = 100_000;
    static final Path FOLDER = Path.of(System.getProperty("classes"));
    static volatile Instrumentation agent;

    public static void premain(String argument, Instrumentation given) throws Exception {
        System.out.println("premain " + argument);
        agent = given;
        if ("attach".equals(argument)) selfAttach();
    }

    public static void agentmain(String argument, Instrumentation given) {
        System.out.println("agentmain " + argument);
        agent = given;
    }

    public static void main(String[] names) throws Throwable {
        for (String name : names) {
            MethodHandles.lookup().findStatic(Scenarios.class, name, MethodType.methodType(void.class)).invokeExact();
            System.out.println(name + " ok");
        }
    }

    static void expect(Object wanted, Object found) {
        if (!Objects.equals(wanted, found)) throw new AssertionError("expected " + wanted + ", found " + found);
    }

    static byte[] bytes(String version, String name) {
        try {
            return Files.readAllBytes(FOLDER.resolve(version).resolve(name + ".class"));
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    static void use(String version, Class<?>... types) {
        try {
            agent.redefineClasses(Arrays.stream(types).map(type -> new ClassDefinition(type, bytes(version, type.getName())))
                    .toArray(ClassDefinition[]::new));
        } catch (ClassNotFoundException | UnmodifiableClassException e) {
            throw new AssertionError(e);
        }
    }

    static byte[] edit(byte[] bytes, Consumer<ClassNode> change) {
        ClassNode node = new ClassNode();
        byte[] older = bytes.clone();
        older[7] = (byte) Math.min(bytes[7], 61); // The major version: ASM refuses those that are newer than itself.
        new ClassReader(older).accept(node, 0);
        node.version = bytes[7];
        change.accept(node);
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        node.accept(writer);
        return writer.toByteArray();
    }

    static MethodNode method(ClassNode node, String name) {
        return node.methods.stream().filter(method -> (method.name + method.desc).startsWith(name)).findFirst().get();
    }

    static ClassFileTransformer transformer(String name, UnaryOperator<byte[]> change) {
        return new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String found, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                return name.equals(found) ? change.apply(bytes) : null;
            }
        };
    }

    static ClassFileTransformer replacer(String from, String to) {
        return transformer("Greeting", bytes -> new String(bytes, StandardCharsets.ISO_8859_1).replace(from, to)
                .getBytes(StandardCharsets.ISO_8859_1));
    }

    static final IntSupplier LAMBDA = Leaf.lambda();
    static final MethodHandle HANDLE;

    static {
        try {
            HANDLE = MethodHandles.lookup().findStatic(Leaf.class, "fixed", MethodType.methodType(int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int callEveryWay(Leaf leaf) throws Throwable {
        return Leaf.fixed() + leaf.virtual() + leaf.inherited() + LAMBDA.getAsInt() + (int) HANDLE.invokeExact();
    }

    /** The loop's own compiled frame is on the stack at each change. */
    static void inlined() throws Throwable {
        Method reflected = Leaf.class.getDeclaredMethod("fixed");
        Leaf leaf = new Leaf();
        Leaf.state = 42;
        for (int round = 0; round < 5; round++) {
            int each = 1 + round % 2;
            for (int i = 0; i < HOT; i++) if (callEveryWay(leaf) != 5 * each) expect(5 * each, callEveryWay(leaf));
            expect(each, reflected.invoke(null));
            use(each == 1 ? "revised" : "first", Leaf.class, Defaulted.class);
        }
        expect(42, Leaf.state);
        use("first", Leaf.class, Defaulted.class);
    }

    static void runningFrames() {
        NullPointerException thrown = null;
        try {
            Leaf.fail(null);
        } catch (NullPointerException e) {
            thrown = e;
        }
        expect("old 7 calls 2", Leaf.during(() -> use("revised", Leaf.class)));
        expect("new", Leaf.during(null));
        expect("fail", thrown.getStackTrace()[0].getMethodName());
        expect(true, thrown.getMessage() == null || thrown.getMessage().contains("String.length()"));
        use("first", Leaf.class);

        int[] turns = {0};
        expect(-(HOT + 2L * HOT), Leaf.spin(() -> {
            if (turns[0] == HOT) use("revised", Leaf.class);
            return turns[0]++ < 2 * HOT ? 1 : 0;
        }));
        expect(0L, Leaf.spin(null)); // The old loop's code has not become the method's.
        use("first", Leaf.class);
    }

    /** Once a redefinition has returned, no thread starts the old method, whatever the compiler was doing. */
    static void otherThreads() throws Exception {
        AtomicInteger epoch = new AtomicInteger(), stale = new AtomicInteger(); // Odd during a change.
        AtomicLong turns = new AtomicLong();
        Thread caller = new Thread(() -> {
            Leaf leaf = new Leaf();
            for (int before; (before = epoch.get()) >= 0; turns.incrementAndGet()) {
                int found = leaf.virtual();
                if (before % 2 == 0 && epoch.get() == before && found != 1 + before / 2 % 2) stale.incrementAndGet();
            }
        });
        caller.start();
        for (int round = 0; round < 40; round++) {
            for (long until = turns.get() + 50L * round * round; turns.get() < until; ) Thread.yield();
            epoch.incrementAndGet();
            use(round % 2 == 0 ? "revised" : "first", Leaf.class);
            epoch.incrementAndGet();
        }
        epoch.set(-1);
        caller.join();
        expect(0, stale.get());
    }

    static void annotations() throws Exception {
        Method before = Annotated.class.getDeclaredMethod("method", int.class);
        use("revised", Annotated.class);
        expect("old method", before.getAnnotation(Label.class).value());
        expect(1L << 40, before.getAnnotation(Label.class).numbers()[0]);
        Method after = Annotated.class.getDeclaredMethod("method", int.class);
        expect(1L << 50, after.getAnnotation(Label.class).numbers()[0]);
        expect("now", after.getAnnotation(Deprecated.class).since());
        expect("new parameter", ((Label) after.getParameterAnnotations()[0][0]).value());
        expect("new parameter", after.getAnnotatedParameterTypes()[0].getAnnotation(Label.class).value());
        expect("[3, 4]", Arrays.toString(Annotated.class.getAnnotation(Label.class).numbers()));
        use("first", Annotated.class);
        expect("old class", Heir.class.getSuperclass().getAnnotation(Label.class).value());
    }

    /** A retransformation starts over from what the transformers that cannot retransform have made. */
    static void transformers() throws Exception {
        ClassFileTransformer once = replacer("a-b", "A-b"), again = replacer("b-c", "B-c"), later = replacer("-c", "-C");
        agent.addTransformer(again, true);
        agent.addTransformer(once);
        expect("A-B-c", Greeting.text());
        agent.removeTransformer(once);
        agent.removeTransformer(again);
        agent.addTransformer(later, true);
        agent.retransformClasses(Greeting.class);
        expect("A-b-C", Greeting.text());
        use("first", Greeting.class);
        expect("a-b-C", Greeting.text());
        agent.removeTransformer(later);
        agent.retransformClasses(Greeting.class);
        expect("a-b-c", Greeting.text());
    }

    static void againAndAgain() throws Exception {
        MemoryPoolMXBean methodArea = ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getName().equals("Metaspace")).findFirst().get();
        ClassFileTransformer tracer = transformer("Leaf", bytes -> bytes("revised", "Leaf"));
        long settled = 0;
        for (int round = 0; round < 600; round++) {
            if (round == 100) settled = methodArea.getUsage().getUsed();
            agent.addTransformer(tracer, true);
            agent.retransformClasses(Leaf.class);
            agent.retransformClasses(Leaf.class);
            expect(2, Leaf.lambda().getAsInt());
            agent.removeTransformer(tracer);
            agent.retransformClasses(Leaf.class);
            expect(1, Leaf.lambda().getAsInt());
            use("revised", Annotated.class);
            use("first", Annotated.class, Leaf.class);
        }
        expect(0L, (methodArea.getUsage().getUsed() - settled) / 500_000); // New versions would take several KB a round.
        annotations();
    }

    static long methodAreaUse() {
        System.gc();
        return ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getName().equals("Metaspace"))
                .findFirst().get().getUsage().getUsed();
    }

    /** Its constant, annotation and source file tell it from every other version. */
    static void useNumbered(int number) {
        byte[] bytes = edit(bytes("first", "Leaf"), node -> {
            node.sourceFile = "Leaf" + number + ".java";
            node.visitAnnotation("LLabel;", true).visit("value", "number " + number);
            InsnList code = method(node, "fixed").instructions;
            code.set(code.getLast().getPrevious(), new LdcInsnNode(number));
        });
        try {
            agent.redefineClasses(new ClassDefinition(Leaf.class, bytes));
        } catch (ClassNotFoundException | UnmodifiableClassException e) {
            throw new AssertionError(e);
        }
    }

    /** Old versions are freed, but not those of a running frame, a stored trace or a lambda that is kept. */
    static void alwaysNew() throws Throwable {
        int rounds = 2000;
        useNumbered(-1);
        Method reflected = Leaf.class.getDeclaredMethod("fixed");
        IntSupplier lambda = Leaf.lambda();
        Throwable thrown = null;
        try {
            Leaf.fail(null);
        } catch (NullPointerException e) {
            thrown = e;
        }
        AtomicBoolean isOver = new AtomicBoolean();
        Thread reader = new Thread(() -> {
            while (!isOver.get()) {
                expect(true, Leaf.class.getDeclaredMethods().length > 5);
                Leaf.spin(() -> 0);
                java.util.concurrent.locks.LockSupport.parkNanos(200_000);
            }
        });
        reader.start();
        useNumbered(-2);
        long[] settled = {0};
        String result = Leaf.during(() -> {
            useNumbered(-3);
            int[] turns = {0};
            Leaf.spin(() -> {
                int turn = turns[0]++, round = turn / 50;
                if (turn % 50 == 0) useNumbered(round);
                if (turn == 50 * 200) settled[0] = methodAreaUse();
                expect(round + 1, Leaf.fixed() + Leaf.lambda().getAsInt());
                return round < rounds ? 1 : 0;
            });
        });
        isOver.set(true);
        reader.join();
        expect("old 7 calls " + rounds, result);
        long growth = methodAreaUse() - settled[0];
        if (growth > 1_000_000) throw new AssertionError("grew by " + growth); // Each version takes several KB.
        expect("Leaf-1.java", thrown.getStackTrace()[0].getFileName());
        expect(true, thrown.getMessage() == null || thrown.getMessage().contains("String.length()"));
        expect(1, lambda.getAsInt());
        expect("number " + rounds, Leaf.class.getAnnotation(Label.class).value());
        expect(rounds, reflected.invoke(null));
        expect(rounds, (int) HANDLE.invokeExact());
        use("first", Leaf.class);
    }

    static int bootstraps;

    public static CallSite bootstrap(MethodHandles.Lookup lookup, String name, MethodType type) {
        return new ConstantCallSite(MethodHandles.constant(String.class, "link " + ++bootstraps));
    }

    /** The same bytes again still have their call sites linked again. */
    static void linkedAnew() throws Exception {
        String type = MethodType.methodType(CallSite.class, MethodHandles.Lookup.class, String.class, MethodType.class)
                .toMethodDescriptorString();
        byte[] bytes = edit(bytes("first", "Greeting"), node -> method(node, "text").instructions.set(
                method(node, "text").instructions.getLast().getPrevious(), new InvokeDynamicInsnNode("text",
                        "()Ljava/lang/String;", new Handle(H_INVOKESTATIC, "Scenarios", "bootstrap", type, false))));
        for (int round = 1; round <= 3; round++) {
            agent.redefineClasses(new ClassDefinition(Greeting.class, bytes));
            expect("link " + round, Greeting.text());
        }
    }

    /** The method is an intrinsic, and its module must come to read the agent's. */
    static void jdkClass() throws Exception {
        for (int i = 0; i < HOT; i++) expect(true, Integer.reverseBytes(i) != 1);
        ClassFileTransformer constant = transformer("java/lang/Integer", bytes -> edit(bytes, node -> {
            InsnList code = new InsnList();
            LabelNode other = new LabelNode();
            code.add(new VarInsnNode(ILOAD, 0));
            code.add(new LdcInsnNode(123456789));
            code.add(new JumpInsnNode(IF_ICMPNE, other));
            code.add(new InsnNode(ICONST_5));
            code.add(new InsnNode(IRETURN));
            code.add(other);
            code.add(new FrameNode(F_SAME, 0, null, 0, null));
            method(node, "reverseBytes").instructions.insert(code);
        }));
        agent.addTransformer(constant, true);
        agent.retransformClasses(Integer.class);
        for (int i = 0; i < HOT; i++) expect(5, Integer.reverseBytes(123456789)); // HotSpot keeps its intrinsic.
        expect(true, Object.class.getModule().canRead(Scenarios.class.getModule()));
        agent.removeTransformer(constant);
        agent.retransformClasses(Integer.class);
        expect(0x15cd5b07, Integer.reverseBytes(123456789));
    }

    /** Every class, Object and Class among them, is written out and redefined as that while the VM runs on it. */
    static void everyClass() throws Exception {
        Map<Class<?>, byte[]> seen = new IdentityHashMap<>();
        ClassFileTransformer reader = new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                if (old != null) seen.put(old, bytes);
                return null;
            }
        };
        Class<?>[] all = Arrays.stream(agent.getAllLoadedClasses()).filter(agent::isModifiableClass).toArray(Class[]::new);
        agent.addTransformer(reader, true);
        agent.retransformClasses(all);
        agent.removeTransformer(reader);
        expect(all.length, seen.size());
        expect(true, seen.containsKey(Object.class) && seen.containsKey(Scenarios.class));
        agent.redefineClasses(seen.entrySet().stream().map(entry -> new ClassDefinition(entry.getKey(), entry.getValue()))
                .toArray(ClassDefinition[]::new));
        expect(true, Instrumentation.class.getModule().canRead(Scenarios.class.getModule()));
        System.gc();
        expect("[1, 2] 0.50", new TreeSet<>(List.of(2, 1)) + String.format(Locale.ROOT, " %.2f", 0.5));
    }

    static void refused(String reason, byte[] bytes) { refused(reason, Leaf.class, bytes); }

    static void refused(String reason, Class<?> type, byte[] bytes) {
        try {
            agent.redefineClasses(new ClassDefinition(Defaulted.class, bytes("revised", "Defaulted")),
                    new ClassDefinition(type, bytes));
        } catch (Throwable e) {
            if (!e.toString().contains(reason)) throw new AssertionError("expected " + reason, e);
            expect(2, Leaf.fixed() + new Leaf().inherited());
            return;
        }
        throw new AssertionError("not refused: " + reason);
    }

    static void refusals() throws Exception {
        byte[] good = bytes("revised", "Leaf");
        Consumer<ClassNode> breakCode = node -> method(node, "fixed").instructions.insert(new InsnNode(POP));
        refused("add a method", edit(good, node -> node.visitMethod(ACC_NATIVE, "extra", "()V", null, null)));
        refused("delete a method", edit(good, node -> node.methods.remove(method(node, "spin"))));
        refused("method modifiers", edit(good, node -> method(node, "spin").access |= ACC_SYNCHRONIZED));
        refused("schema", edit(good, node -> node.fields.get(0).desc = "J"));
        refused("superclass or interfaces", edit(good, node -> node.interfaces.clear()));
        refused("class modifiers", edit(good, node -> node.access |= ACC_FINAL));
        refused("NestHost", edit(good, node -> node.nestHostClass = "Greeting"));
        refused("NoClassDefFoundError", bytes("first", "Greeting"));
        refused("UnsupportedClassVersionError", edit(good, node -> node.version = 99));
        refused("ClassFormatError", Arrays.copyOf(good, good.length / 2));
        refused("Record", Names.class, bytes("revised", "Names"));
        refused("VerifyError", edit(good, breakCode));
        for (Class<?> type : List.of(int.class, int[].class, LAMBDA.getClass())) expect(false, agent.isModifiableClass(type));
    }

    static Class<?> define(byte[] bytes) {
        return new ClassLoader() {
            Class<?> defined = defineClass(null, bytes, 0, bytes.length);
        }.defined;
    }

    static byte[] oldGreeting(int opcode) {
        return edit(bytes("first", "Greeting"), node -> {
            node.version = V1_4;
            method(node, "text").instructions.insert(new InsnNode(ARETURN));
            method(node, "text").instructions.insert(new InsnNode(opcode));
        });
    }

    /** An old class file has a verifier of its own, which must be shown the new version. */
    static void oldClassFileAndUnloading() throws Exception {
        Class<?> type = define(bytes("first", "Greeting"));
        Method text = type.getDeclaredMethod("text");
        text.setAccessible(true);
        expect("a-b-c", text.invoke(null));
        try {
            agent.redefineClasses(new ClassDefinition(type, oldGreeting(ICONST_0)));
            throw new AssertionError("not verified");
        } catch (VerifyError expected) {
            agent.redefineClasses(new ClassDefinition(type, oldGreeting(ACONST_NULL)));
        }
        expect(null, text.invoke(null));
        expect(true, Arrays.asList(agent.getInitiatedClasses(type.getClassLoader())).contains(type));
        WeakReference<?> weak = new WeakReference<>(type);
        type = null;
        text = null;
        System.gc();
        expect(null, weak.get());
    }

    static void queries() throws Exception {
        Class<?> array = Leaf[][].class;
        List<Class<?>> all = Arrays.asList(agent.getAllLoadedClasses());
        expect(true, all.containsAll(List.of(String.class, array, int[].class, LAMBDA.getClass())));
        expect(false, all.contains(int.class));
        expect(all.size(), new HashSet<>(all).size());
        expect(true, Arrays.asList(agent.getInitiatedClasses(Leaf.class.getClassLoader())).containsAll(List.of(Leaf.class, array)));
        expect(false, Arrays.asList(agent.getInitiatedClasses(null)).contains(Leaf.class));
        expect(8016L, agent.getObjectSize(new long[1000]));
    }

    static JarFile jarOf(String name) throws IOException {
        Path path = Path.of(name + " é.jar");
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(path))) {
            out.putNextEntry(new JarEntry(name + ".class"));
            out.write(edit(bytes("first", "Subjects"), node -> node.name = name));
        }
        return new JarFile(path.toFile());
    }

    static void searchPaths() throws Exception {
        agent.appendToBootstrapClassLoaderSearch(jarOf("OnBootPath"));
        agent.appendToSystemClassLoaderSearch(jarOf("OnClassPath"));
        expect(null, Class.forName("OnBootPath").getClassLoader());
        expect(ClassLoader.getSystemClassLoader(), Class.forName("OnClassPath").getClassLoader());
    }

    static void manifestBootPath() throws Exception { expect(null, Class.forName("Subjects").getClassLoader()); }

    /** The native agent of the tests supplies Wrapped.answer. */
    static void nativePrefix() {
        ClassFileTransformer wrapper = transformer("Wrapped", bytes -> edit(bytes, node -> {
            method(node, "answer").name = "wrapped_answer";
            MethodVisitor code = node.visitMethod(ACC_STATIC, "answer", "()I", null, null);
            code.visitMethodInsn(INVOKESTATIC, "Wrapped", "wrapped_answer", "()I", false);
            code.visitInsn(INEG);
            code.visitInsn(IRETURN);
        }));
        agent.addTransformer(wrapper);
        agent.setNativeMethodPrefix(wrapper, "wrapped_");
        expect(-42, Wrapped.answer());
    }

    static void selfAttach() throws Exception {
        VirtualMachine self = VirtualMachine.attach(String.valueOf(ProcessHandle.current().pid()));
        self.loadAgent(System.getProperty("java.class.path"), "self");
        self.detach();
    }

    static void awaitAgent() throws Exception {
        for (int i = 0; i < HOT; i++) expect(1, Leaf.fixed());
        System.out.println("ready");
        while (agent == null) Thread.sleep(10);
        System.in.read(); // The tool has had its answer once this is closed.
    }
}
