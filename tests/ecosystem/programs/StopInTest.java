import com.sun.jdi.*;
import com.sun.jdi.connect.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.Map;

// Attaches to a port of loopback, and prints where Primes.require is first called from and with what.
public class StopInTest {
    public static void main(String[] args) throws Exception {
        AttachingConnector connector = Bootstrap.virtualMachineManager().attachingConnectors().stream()
                .filter(each -> each.name().endsWith("SocketAttach")).findAny().get();
        Map<String, Connector.Argument> settings = connector.defaultArguments();
        settings.get("hostname").setValue("127.0.0.1");
        settings.get("port").setValue(args[0]);
        VirtualMachine vm = connector.attach(settings);
        ClassPrepareRequest prepare = vm.eventRequestManager().createClassPrepareRequest();
        prepare.addClassFilter("Primes");
        prepare.enable();
        while (true) {
            EventSet events = vm.eventQueue().remove();
            for (Event event : events) {
                if (event instanceof ClassPrepareEvent prepared) {
                    Location start = prepared.referenceType().methodsByName("require").get(0).location();
                    vm.eventRequestManager().createBreakpointRequest(start).enable();
                } else if (event instanceof BreakpointEvent hit) {
                    System.out.println(vm.name() + " " + hit.thread().frame(2).location().declaringType().name());
                    System.out.println(hit.thread().frame(0).getArgumentValues());
                    vm.dispose();
                    return;
                }
            }
            events.resume();
        }
    }
}
