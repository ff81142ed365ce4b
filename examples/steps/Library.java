// Collections, and an exception that its caller catches.
import java.util.*;

public class Library {
    record Book(String title, int year) {}
    enum Status { ON_SHELF, LENT }

    Map<Book, Status> status = new LinkedHashMap<>();
    Map<String, List<Book>> loans = new TreeMap<>();

    void add(Book book) {
        status.put(book, Status.ON_SHELF);
    }

    void lend(Book book, String reader) {
        if (status.get(book) != Status.ON_SHELF) {
            throw new IllegalStateException("already lent");
        }
        status.put(book, Status.LENT);
        loans.computeIfAbsent(reader, name -> new ArrayList<>()).add(book);
    }

    public static void main(String[] args) {
        Library library = new Library();
        Book emma = new Book("Emma", 1815);
        library.add(emma);
        library.add(new Book("Walden", 1854));
        for (String reader : List.of("Ann", "Bo")) {
            try {
                library.lend(emma, reader);
                System.out.println(reader + " has " + emma.title());
            } catch (IllegalStateException e) {
                System.out.println("Sorry, " + e.getMessage());
            } finally {
                System.out.println("next, please");
            }
        }
    }
}
