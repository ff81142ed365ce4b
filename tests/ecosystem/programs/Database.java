import java.sql.*;
import org.sqlite.Function;

/** Fills a database file, rolls a change back, and has SQLite call a function written in Java. */
public class Database {
    static String row(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement(); ResultSet rows = statement.executeQuery(query)) {
            rows.next();
            return rows.getString(1);
        }
    }

    public static void main(String[] arguments) throws SQLException {
        System.out.println(System.getProperty("java.vm.name"));
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:test.db")) {
            connection.setAutoCommit(false);
            connection.createStatement().execute("create table items (number integer, name text)");
            PreparedStatement insert = connection.prepareStatement("insert into items values (?, ?)");
            for (int i = 0; i < 20_000; i++) {
                insert.setInt(1, i);
                insert.setString(2, "ñ" + i);
                insert.executeUpdate();
            }
            connection.commit();
            connection.createStatement().execute("delete from items");
            connection.rollback();
        }
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:test.db")) {
            Function.create(connection, "square", new Function() {
                @Override
                protected void xFunc() throws SQLException { result(value_long(0) * value_long(0)); }
            });
            System.out.println(row(connection, "select count(*) || ' ' || sum(number) || ' ' || max(name) from items"));
            System.out.println(row(connection, "select sum(square(number)) from items"));
            System.out.println(row(connection, "pragma integrity_check"));
        }
    }
}
