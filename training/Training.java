/**
 * What `tenure --prepare` runs to learn which of the JDK's classes and methods programs need. It writes only to the
 * working folder. Without an argument it is the smallest program, whose classes go into the snapshot.
 */
public final class Training {
    private Training() {}

    public static void main(String[] args) throws Exception {
        System.out.println("Training");
        Training.class.getPackage(); // A class in a named package needs this.
        if (args.length > 0) {
            Steps.run();
        }
    }
}
