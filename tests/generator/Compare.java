import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;

/** Generates programs, and compares what each VM prints for them with what the first one does. See README.md. */
public final class Compare {
    private static final String USAGE =
            "usage: run [--seeds FIRST[-LAST]] [--keep FOLDER] [--reduce] [--modes-of TENURE] [VM...]";
    private static final List<String> MODES = List.of(
            "-Xint",
            "-Xcomp",
            "-Xcomp -XX:OptimizeThreshold=0 -XX:+VerifyIR",
            "-Xbatch -XX:CompileThreshold=2 -XX:OptimizeThreshold=8 -XX:ReoptimizeThreshold=1 -XX:+VerifyIR -XX:-UseAVX512",
            "-Xbatch -XX:CompileThreshold=20 -XX:OptimizeThreshold=0 -XX:-UseCpuFeatures",
            "-Xbatch -XX:CompileThreshold=5 -XX:OptimizeThreshold=5 -XX:DeoptimizeAtRandom=50 -XX:CollectAtEvery=997",
            "-Xbatch -XX:CompileThreshold=4 -XX:OptimizeThreshold=8 -XX:+VerifyIR -XX:CollectAtEvery=1499"
                    + " -XX:ObjectAlignmentInBytes=32 -XX:HeapBaseMinAddress=1t",
            // The first of these two stores its code, and the second runs it from the start-up cache.
            "-Xbatch -XX:CompileThreshold=3 -XX:OptimizeThreshold=6",
            "-XX:CompileThreshold=49 -XX:OptimizeThreshold=60 -XX:+UseG1GC -XX:CollectAtEvery=1999");
    private static final int BATCH = 20;

    private final List<String> vms = new ArrayList<>();
    private final Workbench workbench;
    private long firstSeed = 1, lastSeed = 100;
    private Path keep = Path.of("build/generated");
    private boolean reduces;
    private int passed, failed;

    /** The first two arguments, from the `run` script, are the template and the scratch folder. */
    public static void main(String[] args) throws IOException, InterruptedException {
        Compare compare = new Compare(new Workbench(Path.of(args[1])));
        if (!compare.parse(List.of(args).listIterator(2))) {
            System.err.println(USAGE);
            System.exit(2);
        }
        compare.compareAll(Files.readString(Path.of(args[0])));
        System.out.println(compare.passed + " passed, " + compare.failed + " failed");
        System.exit(compare.failed == 0 ? 0 : 1);
    }

    private Compare(Workbench workbench) {
        this.workbench = workbench;
    }

    private boolean parse(Iterator<String> args) {
        List<String> modes = new ArrayList<>();
        while (args.hasNext()) {
            String argument = args.next();
            if (argument.equals("--reduce")) {
                reduces = true;
            } else if (argument.equals("--keep") && args.hasNext()) {
                keep = Path.of(args.next());
            } else if (argument.equals("--modes-of") && args.hasNext()) {
                String quoted = "'" + args.next().replace("'", "'\\''") + "'";
                for (String mode : MODES) modes.add(quoted + " " + mode);
            } else if (argument.equals("--seeds") && args.hasNext()) {
                String range = args.next();
                if (!range.matches("\\d{1,18}(-\\d{1,18})?")) return false;
                firstSeed = Long.parseLong(range.replaceFirst("-.*", ""));
                lastSeed = Long.parseLong(range.replaceFirst(".*-", ""));
            } else if (argument.startsWith("-")) {
                return false;
            } else {
                vms.add(argument);
            }
        }
        vms.addAll(modes);
        return vms.size() >= 2 && firstSeed <= lastSeed;
    }

    private void compareAll(String template) throws IOException, InterruptedException {
        for (long seed = firstSeed; seed <= lastSeed; seed += BATCH) {
            List<Program> programs = LongStream.rangeClosed(seed, Math.min(seed + BATCH - 1, lastSeed))
                    .mapToObj(each -> Program.generate(template, each)).toList();
            String complaints = workbench.compile(programs);
            if (!complaints.isEmpty()) throw new IllegalStateException(complaints);
            Workbench.Outcome expected = workbench.run(vms.get(0), programs);
            if (!expected.failure().isEmpty() || expected.lines().size() != programs.size())
                throw new IllegalStateException("the reference VM failed:\n" + expected);
            for (String vm : vms.subList(1, vms.size())) compareBatch(vm, programs, expected.lines());
        }
    }

    /** After a failure, which may have ended or damaged the VM, the rest of the batch gets a new one. */
    private void compareBatch(String vm, List<Program> programs, List<String> expected)
            throws IOException, InterruptedException {
        for (int start = 0; start < programs.size();) {
            List<Program> rest = programs.subList(start, programs.size());
            Workbench.Outcome found = workbench.run(vm, rest);
            int agreed = 0;
            while (agreed < Math.min(rest.size(), found.lines().size())
                    && found.lines().get(agreed).equals(expected.get(start + agreed)))
                agreed++;
            if (agreed == rest.size() && found.failure().isEmpty()) {
                passed += agreed;
                return;
            }
            agreed = Math.min(agreed, rest.size() - 1);
            passed += agreed;
            String line = agreed < found.lines().size() ? found.lines().get(agreed) : found.failure();
            report(vm, rest.get(agreed), expected.get(start + agreed), line);
            start += agreed + 1;
        }
    }

    private void report(String vm, Program program, String expected, String found)
            throws IOException, InterruptedException {
        failed++;
        Path file = Files.createDirectories(keep).resolve(program.name() + ".java");
        Files.writeString(file, program.source());
        System.out.printf("FAIL %s with %s%n  expected: %s%n  found: %s%n", file, vm, expected, found);
        if (!reduces) return;
        Program reduced = new Reducer(workbench, vms.get(0), vm, program).reduce();
        Files.writeString(file, reduced.source());
        System.out.println("  reduced to " + reduced.source().lines().count() + " lines");
        workbench.compile(List.of(program)); // For the VMs that are still to come.
    }
}
