// Many objects that are alike, held by collections, by a long array, and by frames too deep to be drawn.
import java.util.*;

public class Shelf {
    static class Book {
        final int year;

        Book(int year) {
            this.year = year;
        }
    }

    static int descend(int depth) {
        Book own = depth == 20 ? new Book(2020) : null;
        if (depth == 0)
            return 0; // bottom
        return descend(depth - 1) + 1;
    }

    public static void main(String[] args) {
        List<Book> list = new ArrayList<>();
        for (int i = 0; i < 30; i++) list.add(new Book(1900 + i));
        Map<String, Book> map = new HashMap<>();
        map.put("key", new Book(2000));
        Book[] array = new Book[300];
        array[299] = new Book(2010);
        descend(30); // call
        char grade = '甲'; // after
        char[] letters = {'a', '\n', '中'};
        list.remove(0);
        System.gc(); // removed
        System.out.println(grade); // collected
    }
}
