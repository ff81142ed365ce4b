import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Shrinks a program on which two VMs differ, by taking out lines and blocks for as long as they still do. */
final class Reducer {
    private final Workbench workbench;
    private final String reference, suspect, name;
    private List<String> lines;

    Reducer(Workbench workbench, String reference, String suspect, Program program) {
        this.workbench = workbench;
        this.reference = reference;
        this.suspect = suspect;
        name = program.name();
        lines = program.source().lines().filter(line -> !line.isBlank()).toList();
    }

    /** Goes from the last line up, so that uses go before their declarations. */
    Program reduce() throws IOException, InterruptedException {
        for (int before = Integer.MAX_VALUE; lines.size() < before;) {
            before = lines.size();
            for (int level = 2; level < 8; level++) sweep(level);
            sweep(1);
        }
        return programOf(lines);
    }

    private void sweep(int level) throws IOException, InterruptedException {
        for (int first = lines.size() - 1; first >= 0; first--) {
            String line = lines.get(first).strip();
            if (levelOf(first) != level || line.startsWith("}") || line.startsWith("return ")) continue;
            int last = lastLineOf(first), lastClause = last;
            while (lastClause + 1 < lines.size() && lines.get(lastClause + 1).matches(" *(else|catch|finally) .*"))
                lastClause = lastLineOf(lastClause + 1);
            if (!tryReplacing(first, lastClause, List.of()) && last > first && level > 1)
                tryReplacing(first, lastClause,
                        lines.subList(first + 1, last).stream().map(each -> each.substring(4)).toList());
        }
    }

    private int levelOf(int index) {
        return (lines.get(index).length() - lines.get(index).stripLeading().length()) / 4;
    }

    private int lastLineOf(int first) {
        if (!lines.get(first).endsWith("{")) return first;
        int last = first + 1;
        while (levelOf(last) > levelOf(first)) last++;
        return last;
    }

    private boolean tryReplacing(int first, int last, List<String> replacement)
            throws IOException, InterruptedException {
        List<String> candidate = new ArrayList<>(lines.subList(0, first));
        candidate.addAll(replacement);
        candidate.addAll(lines.subList(last + 1, lines.size()));
        List<Program> programs = List.of(programOf(candidate));
        if (!workbench.compile(programs).isEmpty()) return false;
        Workbench.Outcome expected = workbench.run(reference, programs);
        if (!expected.failure().isEmpty() || expected.equals(workbench.run(suspect, programs))) return false;
        lines = candidate;
        return true;
    }

    private Program programOf(List<String> text) {
        return new Program(name, String.join("\n", text) + "\n");
    }
}
