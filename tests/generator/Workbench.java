import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.spi.ToolProvider;

/** Compiles programs into a scratch folder, which also holds Batch.class, and runs them. */
record Workbench(Path folder) {
    private static final int SECONDS_TO_START = 60, SECONDS_PER_PROGRAM = 10;

    /** `failure` is empty if the VM exited normally. */
    record Outcome(List<String> lines, String failure) {
        @Override
        public String toString() {
            return (String.join("\n", lines) + "\n" + failure).strip();
        }
    }

    /** Returns javac's complaints; none if the programs compile. */
    String compile(List<Program> programs) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("-nowarn", "-proc:none", "-d", folder.toString()));
        for (Program program : programs)
            arguments.add(Files.writeString(folder.resolve(program.name() + ".java"), program.source()).toString());
        StringWriter complaints = new StringWriter();
        PrintWriter writer = new PrintWriter(complaints);
        int status = ToolProvider.findFirst("javac").orElseThrow()
                .run(writer, writer, arguments.toArray(String[]::new));
        return status == 0 ? "" : "javac failed:\n" + complaints;
    }

    /** `vm` is a shell command. */
    Outcome run(String vm, List<Program> programs) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of("sh", "-c", "exec " + vm + " \"$@\"", "sh"));
        command.addAll(List.of("-cp", folder.toString(), "Batch"));
        programs.forEach(program -> command.add(program.name()));
        Path output = folder.resolve("output"), errors = folder.resolve("errors");
        Process process = new ProcessBuilder(command).redirectOutput(output.toFile()).redirectError(errors.toFile())
                .start();
        String failure = "";
        if (!process.waitFor(SECONDS_TO_START + SECONDS_PER_PROGRAM * programs.size(), TimeUnit.SECONDS)) {
            process.destroyForcibly().waitFor();
            failure = "did not end";
        } else if (process.exitValue() != 0) {
            failure = "exit status " + process.exitValue() + "\n"
                    + String.join("\n", lines(errors).stream().limit(12).toList());
        }
        return new Outcome(lines(output), failure);
    }

    private static List<String> lines(Path file) throws IOException {
        return Files.readAllLines(file, StandardCharsets.ISO_8859_1);
    }
}
