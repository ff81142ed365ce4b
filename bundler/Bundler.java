import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/**
 * The two steps of `tenure --bundle` that read jars and modules. The command (src/launcher/bundle.c) runs the application
 * between them. Its arguments are the step, the JDK, the bundle's draft and a folder for notes.
 */
public final class Bundler {
    private Bundler() {}

    /** A problem that the user can mend. */
    static final class Refusal extends RuntimeException {
        private static final long serialVersionUID = 1;

        Refusal(String message) {
            super(message);
        }
    }

    static void note(String message) {
        System.err.println("tenure: " + message);
    }

    public static void main(String[] args) {
        Path jdk = Path.of(args[1]);
        Path bundle = Path.of(args[2]);
        Path notes = Path.of(args[3]);
        try {
            if (args[0].equals("gather")) {
                new Launch(bundle, notes).gather();
            } else {
                new RuntimeImage(jdk, bundle, notes, new ModuleChoice(bundle, notes).modules()).write();
            }
            return;
        } catch (Refusal e) {
            note(e.getMessage());
        } catch (UncheckedIOException e) {
            note("cannot make the bundle: " + e.getCause());
        } catch (IOException | InterruptedException e) {
            note("cannot make the bundle: " + e);
        }
        System.exit(1);
    }
}
