import java.io.File;
import org.jacoco.core.analysis.*;
import org.jacoco.core.tools.ExecFileLoader;

/** Prints the branches of each method of Primes that JaCoCo's agent saw taken. */
public class Coverage {
    public static void main(String[] arguments) throws Exception {
        System.out.println(System.getProperty("java.vm.name"));
        ExecFileLoader recorded = new ExecFileLoader();
        recorded.load(new File("jacoco.exec"));
        CoverageBuilder coverage = new CoverageBuilder();
        new Analyzer(recorded.getExecutionDataStore(), coverage).analyzeAll(new File("Primes.class"));
        for (IMethodCoverage method : coverage.getClasses().iterator().next().getMethods()) {
            ICounter branches = method.getBranchCounter();
            System.out.println(method.getName() + " " + branches.getCoveredCount() + " of " + branches.getTotalCount());
        }
    }
}
