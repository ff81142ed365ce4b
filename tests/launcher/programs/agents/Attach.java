import com.sun.tools.attach.VirtualMachine;

/** Has a process load agents, and prints how each attempt ends. Arguments: PID, then jars and native libraries. */
public class Attach {
    public static void main(String[] arguments) throws Exception {
        VirtualMachine target = VirtualMachine.attach(arguments[0]);
        for (int i = 1; i < arguments.length; i++) {
            try {
                if (arguments[i].endsWith(".jar")) target.loadAgent(arguments[i], "from outside");
                else if (arguments[i].contains("/")) target.loadAgentPath(arguments[i], "attached");
                else target.loadAgentLibrary(arguments[i]);
                System.out.println("loaded");
            } catch (Exception e) {
                System.out.println(e);
            }
        }
    }
}
