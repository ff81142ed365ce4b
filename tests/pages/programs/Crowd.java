// More garbage, and then more live objects, than a recording follows.
import java.util.*;
import java.util.stream.*;

public class Crowd {
    static List<List<String>> table(int rows) {
        List<List<String>> table = new ArrayList<>();
        for (int i = 0; i < rows; i++) table.add(IntStream.range(0, 100).mapToObj(Integer::toString).toList());
        return table;
    }

    public static void main(String[] args) {
        table(4);
        Crowd first = new Crowd();
        List<List<String>> kept = table(11); // after garbage
        Crowd second = new Crowd();
        System.out.println(kept.size()); // after all
    }
}
