import java.util.List;
import lombok.*;

/** Lombok runs inside javac, and opens its modules through Unsafe and a guess at a field's offset. */
public class Generated {
    @Value
    @Builder
    @With
    static class Person {
        @NonNull String name;
        int age;
        @Singular List<String> tags;
    }

    public static void main(String[] arguments) {
        System.out.println(System.getProperty("java.vm.name"));
        val person = Person.builder().name("Ada").age(36).tag("a").tag("b").build();
        val same = person.withAge(1).withAge(36);
        System.out.println(person);
        System.out.println(person.equals(same) + " " + (person.hashCode() == same.hashCode()) + " " + person.withAge(37).getAge());
        try {
            person.withName(null);
        } catch (NullPointerException e) {
            System.out.println(e.getMessage());
        }
    }
}
