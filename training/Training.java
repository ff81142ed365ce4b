/**
 * What `tenure --prepare` runs to learn which of the JDK's classes and methods programs need. The order of the steps is
 * the order of the classes in the archive, so the commonest come first. It writes only to the working folder.
 */
public final class Training {
    private Training() {}

    public static void main(String[] args) throws Exception {
        System.out.println("Training");
        if (args.length == 0) {
            return;
        }
        Loading.run();
        Library.run();
        Services.run();
        Loading.resolveModules();
        Tools.run();
    }
}
