import java.io.File;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.TimeZone;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadLocalRandom;

/** Prints what a start takes from its surroundings, or with an argument what differs from one start to the next. */
public class Afresh {
    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            System.out.println(Set.of("a", "b", "c", "d", "e", "f", "g", "h", "i"));
            System.out.println(Object.class.getModule().getDescriptor().packages().iterator().next());
            System.out.println(new Random().nextLong());
            System.out.println(ThreadLocalRandom.current().nextLong());
            System.out.println(Math.random());
            System.out.println(System.nanoTime());
            System.out.println(ProcessHandle.current().pid());
            return;
        }
        System.out.println(System.getenv("GREETING") + " " + System.getProperty("greeting"));
        for (String key : List.of("user.dir", "user.home", "java.io.tmpdir", "java.class.path", "sun.jnu.encoding")) {
            System.out.println(key + "=" + System.getProperty(key));
        }
        System.out.println(Locale.getDefault() + " " + String.format("%.1f", 0.5));
        System.out.println(Charset.defaultCharset() + " \u00e9");
        System.out.println(TimeZone.getDefault().getID());
        System.out.println(new File("").getAbsolutePath() + " " + Path.of("").toAbsolutePath());
        System.out.println(Runtime.getRuntime().availableProcessors() + " " + ForkJoinPool.getCommonPoolParallelism());
        System.out.println(jdk.internal.misc.VM.maxDirectMemory() == Runtime.getRuntime().maxMemory());
        System.out.println(Integer.valueOf(500) == Integer.valueOf(500));
        System.out.println(Afresh.class.desiredAssertionStatus());
        System.out.println(new String(System.in.readAllBytes(), "UTF-8"));
    }
}
