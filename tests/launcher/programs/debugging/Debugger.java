import com.sun.jdi.*;
import com.sun.jdi.connect.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.nio.file.*;
import java.util.*;

// A JDI client. Its arguments are a new version of Swapped and the command that runs Debuggee, whose output it shares.
public class Debugger {
    static VirtualMachine vm;
    static EventRequestManager requests;
    static ThreadReference thread;
    static ClassType debuggee;
    static Path revised;
    static final Deque<Event> events = new ArrayDeque<>();

    static void check(Object actual, Object expected) {
        if (!String.valueOf(actual).equals(String.valueOf(expected))) throw new AssertionError(actual + " is not " + expected);
    }

    static <T extends Event> T next(Class<T> kind) throws Exception {
        while (events.isEmpty()) events.addAll(vm.eventQueue().remove());
        return kind.cast(events.remove());
    }

    static <T extends Event> T resumeTo(Class<T> kind) throws Exception {
        thread.resume();
        return next(kind);
    }

    static <T extends EventRequest> T enable(T request) {
        request.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
        request.enable();
        return request;
    }

    static ClassType type(String name) {
        return (ClassType) vm.classesByName(name).get(0);
    }

    static Method method(String holder, String name) {
        return type(holder).methodsByName(name).get(0);
    }

    static Value get(int depth, String name) throws Exception {
        StackFrame frame = thread.frame(depth);
        return frame.getValue(frame.visibleVariableByName(name));
    }

    static void set(int depth, String name, Value value) throws Exception {
        StackFrame frame = thread.frame(depth);
        frame.setValue(frame.visibleVariableByName(name), value);
    }

    static Value staticValue(String name) {
        return debuggee.getValue(debuggee.fieldByName(name));
    }

    static BreakpointRequest stop;

    // The scene's own frame is then at depth 2.
    static void runToStop() throws Exception {
        stop.enable();
        resumeTo(BreakpointEvent.class);
        stop.disable();
    }

    static void locals() throws Exception {
        runToStop();
        StackFrame frame = thread.frame(2);
        Map<String, Value> values = new TreeMap<>();
        frame.getValues(frame.visibleVariables()).forEach((variable, value) -> values.put(variable.name(), value));
        check(values, "{b=3, c=d, d=2.74877906944E11, f=1.5, generic=null, i=3, l=1099511627776, s=-3, text=\"old\", unused=3000, z=true}");
        check(frame.visibleVariableByName("generic").genericSignature(), "Ljava/util/List<Ljava/lang/String;>;");
        set(2, "i", vm.mirrorOf(-4));
        set(2, "l", vm.mirrorOf(-1L << 50));
        set(2, "f", vm.mirrorOf(2.5f));
        set(2, "d", vm.mirrorOf(-0.125));
        set(2, "z", vm.mirrorOf(false));
        set(2, "b", vm.mirrorOf((byte) -9));
        set(2, "c", vm.mirrorOf('X'));
        set(2, "s", vm.mirrorOf((short) 300));
        set(2, "text", vm.mirrorOf("new"));
        call(type("java.lang.System"), "gc");
        check(get(2, "text"), "\"new\"");
    }

    static Value call(ClassType holder, String name, Value... arguments) throws Exception {
        return holder.invokeMethod(thread, holder.methodsByName(name).get(0), List.of(arguments), ClassType.INVOKE_SINGLE_THREADED);
    }

    static void removed() throws Exception {
        runToStop();
        ObjectReference box = (ObjectReference) get(2, "box");
        Field content = box.referenceType().fieldByName("content");
        check(box.getValue(content), 7);
        box.setValue(content, vm.mirrorOf(9));
        call(type("java.lang.System"), "gc");
        check(get(2, "alias"), box);
    }

    static void pop() throws Exception {
        runToStop();
        set(2, "n", vm.mirrorOf(6));
        thread.popFrames(thread.frame(2));
        check(thread.frame(0).location().method().name(), "outer");
        check(thread.ownedMonitors(), "[]");
    }

    static void returnEarly() throws Exception {
        runToStop();
        thread.popFrames(thread.frame(1));
        thread.forceEarlyReturn(vm.mirrorOf(77));
    }

    static void spin() throws Exception {
        thread.resume();
        while (((LongValue) staticValue("ticks")).value() < 100_000) Thread.sleep(5);
        thread.suspend();
        long turns = ((LongValue) get(0, "turns")).value(), ticks = ((LongValue) staticValue("ticks")).value();
        check(turns, ticks + 1);
        set(0, "limit", vm.mirrorOf(5L));
    }

    static void breakpoint() throws Exception {
        Location line = method("Debuggee", "sum").allLineLocations().get(2);
        BreakpointRequest request = enable(requests.createBreakpointRequest(line));
        do {
            check(resumeTo(BreakpointEvent.class).location(), line);
        } while (((IntegerValue) get(0, "i")).value() != 7);
        check(get(0, "total"), 21);
        set(0, "total", vm.mirrorOf(1000));
        requests.deleteEventRequest(request);
    }

    static String step(int depth) throws Exception {
        StepRequest request = enable(requests.createStepRequest(thread, StepRequest.STEP_LINE, depth));
        Location place = resumeTo(StepEvent.class).location();
        requests.deleteEventRequest(request);
        return place.method().name() + "+" + (place.lineNumber() - place.method().location().lineNumber());
    }

    static void steps() throws Exception {
        runToStop();
        check(step(StepRequest.STEP_OUT), "here+1");
        check(step(StepRequest.STEP_OUT), "steps+1");
        check(step(StepRequest.STEP_INTO), "twice+0");
        check(get(0, "n"), 4);
        Value beats = staticValue("beats");
        while (staticValue("beats").equals(beats)) Thread.sleep(1);
        check(step(StepRequest.STEP_OUT), "steps+1");
        check(step(StepRequest.STEP_OVER), "steps+2");
        check(step(StepRequest.STEP_OVER), "steps+3");
        check(get(0, "second"), 16);
    }

    static void watch() throws Exception {
        Field balance = debuggee.fieldByName("balance");
        List<EventRequest> watches = List.of(
                enable(requests.createAccessWatchpointRequest(balance)),
                enable(requests.createModificationWatchpointRequest(balance)));
        check(resumeTo(AccessWatchpointEvent.class).valueCurrent(), 0);
        ModificationWatchpointEvent store = resumeTo(ModificationWatchpointEvent.class);
        check(store.valueToBe(), 8);
        check(store.object(), thread.frame(0).thisObject());
        resumeTo(AccessWatchpointEvent.class).object().setValue(balance, vm.mirrorOf(80));
        requests.deleteEventRequests(watches);
    }

    static void exceptions() throws Exception {
        ExceptionRequest request = requests.createExceptionRequest(null, true, true);
        request.addClassFilter(debuggee);
        enable(request);
        for (String expected : List.of("IllegalStateException throwing", "ArithmeticException divide")) {
            ExceptionEvent event = resumeTo(ExceptionEvent.class);
            check(event.exception().type().name() + " " + event.location().method().name(), "java.lang." + expected);
            check(event.catchLocation().lineNumber(), event.location().lineNumber() + 1);
        }
        requests.deleteEventRequest(request);
    }

    // One object is thrown again and again, and each throw is reported once, whatever the debugger does at it.
    static void rethrows() throws Exception {
        ExceptionRequest request = requests.createExceptionRequest(type("java.lang.IllegalArgumentException"), true, true);
        enable(request);
        for (int n = 0; n < 6; n++) {
            ExceptionEvent event = resumeTo(ExceptionEvent.class);
            check(get(0, "n") + " " + event.catchLocation().method().name(), n + " retry");
            if (n == 2) thread.forceEarlyReturn(vm.mirrorOf(500));
            if (n == 3) set(1, "caught", vm.mirrorOf(7000 + ((IntegerValue) get(1, "caught")).value()));
            if (n != 4) continue;
            thread.popFrames(thread.frame(0));
            resumeTo(ExceptionEvent.class);
            check(get(0, "n"), 4);
        }
        requests.deleteEventRequest(request);
    }

    // The frames that an exception passes do not report it again.
    static void passing() throws Exception {
        ExceptionRequest request = enable(requests.createExceptionRequest(type("java.lang.IllegalArgumentException"), true, true));
        check(resumeTo(ExceptionEvent.class).location().method().name(), "failIf");
        runToStop();
        requests.deleteEventRequest(request);
    }

    static void methods() throws Exception {
        MethodEntryRequest entries = requests.createMethodEntryRequest();
        MethodExitRequest exits = requests.createMethodExitRequest();
        entries.addClassFilter(debuggee);
        exits.addClassFilter(debuggee);
        List<EventRequest> both = List.of(enable(entries), enable(exits));
        List<String> seen = new ArrayList<>();
        while (seen.size() < 4) {
            LocatableEvent event = resumeTo(LocatableEvent.class);
            String name = event.location().method().name();
            if (name.equals("sum") || name.equals("twice"))
                seen.add(event instanceof MethodExitEvent exit ? name + "=" + exit.returnValue() : name);
            events.clear();
        }
        check(seen, "[sum, sum=6, twice, twice=12]");
        requests.deleteEventRequests(both);
    }

    static void evaluate() throws Exception {
        runToStop();
        check(call(debuggee, "twice", get(2, "n")), 2);
        ClassType box = type("Debuggee$Box");
        ObjectReference made = box.newInstance(thread, box.methodsByName("<init>").get(0), List.of(), ClassType.INVOKE_SINGLE_THREADED);
        made.disableCollection();
        check(box.instances(0).contains(made), true);
        check(((ObjectReference) staticValue("lock")).referringObjects(0).contains(debuggee.classObject()), true);
        try {
            debuggee.invokeMethod(thread, method("Debuggee", "inner"), Arrays.asList(vm.mirrorOf(1), vm.mirrorOf(1L), null), ClassType.INVOKE_SINGLE_THREADED);
            throw new AssertionError("nothing was thrown");
        } catch (InvocationException e) {
            check(e.exception().type().name(), "java.lang.NullPointerException");
        }
    }

    static void blank() throws Exception {
        runToStop();
        check(((StringReference) get(2, "text")).value(), "");
    }

    static void swap() throws Exception {
        runToStop();
        vm.redefineClasses(Map.of(type("Swapped"), Files.readAllBytes(revised)));
        check(thread.frame(2).location().method().isObsolete(), true);
        check(thread.frame(3).location().method().name(), "twice");
        check(thread.frame(3).location().method().isObsolete(), false);
        check(method("Swapped", "answer").variables(), List.of());
    }

    static void monitors() throws Exception {
        runToStop();
        ObjectReference lock = (ObjectReference) staticValue("lock");
        MonitorInfo owned = thread.ownedMonitorsAndFrames().get(0);
        check(owned.monitor() + " " + owned.stackDepth(), lock + " 2");
        ThreadReference contender = vm.allThreads().stream().filter(t -> t.name().equals("contender")).findAny().get();
        contender.suspend();
        check(lock.owningThread() + " " + lock.entryCount(), thread + " 1");
        check(contender.currentContendedMonitor(), lock);
        check(contender.status(), ThreadReference.THREAD_STATUS_MONITOR);
        contender.resume();
        MonitorWaitRequest waits = requests.createMonitorWaitRequest();
        MonitorWaitedRequest ends = requests.createMonitorWaitedRequest();
        waits.addThreadFilter(thread);
        ends.addThreadFilter(thread);
        List<EventRequest> both = List.of(enable(waits), enable(ends));
        check(resumeTo(MonitorWaitEvent.class).monitor(), lock);
        check(resumeTo(MonitorWaitedEvent.class).timedout(), false);
        requests.deleteEventRequests(both);
    }

    static void parked() throws Exception {
        runToStop();
        ThreadReference other = (ThreadReference) staticValue("parked");
        other.suspend();
        check(other.status(), ThreadReference.THREAD_STATUS_WAIT);
        StackFrame frame = other.frames().stream().filter(f -> f.location().method().name().equals("parkWith")).findAny().get();
        check(frame.getValue(frame.visibleVariableByName("doubled")), 42);
        frame.setValue(frame.visibleVariableByName("doubled"), vm.mirrorOf(43));
        thread.resume();
        Thread.sleep(50);
        check(((IntegerValue) staticValue("parkedResult")).value() <= 0, true);
        thread.suspend();
        other.resume();
    }

    static void playScenes() throws Exception {
        ClassPrepareRequest prepare = requests.createClassPrepareRequest();
        prepare.addClassFilter("Debuggee");
        prepare.enable();
        vm.resume();
        debuggee = (ClassType) next(ClassPrepareEvent.class).referenceType();
        enable(requests.createBreakpointRequest(method("Debuggee", "begin").location()));
        prepare = requests.createClassPrepareRequest();
        prepare.addClassFilter("Stop");
        prepare.enable();
        vm.resume();
        while (true) {
            Event event = next(Event.class);
            if (event instanceof VMDeathEvent) return;
            if (event instanceof ClassPrepareEvent) {
                stop = requests.createBreakpointRequest(method("Stop", "hit").location());
                stop.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
                vm.resume();
                continue;
            }
            thread = ((BreakpointEvent) event).thread();
            String scene = ((StringReference) get(0, "scene")).value();
            Debugger.class.getDeclaredMethod(scene.equals("return") ? "returnEarly" : scene).invoke(null);
            thread.resume();
        }
    }

    public static void main(String[] args) throws Exception {
        revised = Path.of(args[0]);
        ListeningConnector connector = Bootstrap.virtualMachineManager().listeningConnectors().get(0);
        Map<String, Connector.Argument> settings = connector.defaultArguments();
        settings.get("localAddress").setValue("127.0.0.1");
        settings.get("timeout").setValue("50000");
        String port = connector.startListening(settings).replaceAll(".*:", "");
        List<String> command = new ArrayList<>(Arrays.asList(args).subList(1, args.length));
        command.add(1, "-agentlib:jdwp=transport=dt_socket,address=127.0.0.1:" + port);
        Process process = new ProcessBuilder(command).inheritIO().start();
        try {
            vm = connector.accept(settings);
            requests = vm.eventRequestManager();
            next(VMStartEvent.class);
            check(vm.classesByName("java.lang.ArithmeticException").size(), 1);
            playScenes();
            check(process.waitFor(), 0);
        } finally {
            process.destroyForcibly();
        }
    }
}
