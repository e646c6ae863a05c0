import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Random;

/**
 * Puts an in-memory H2 database under load, over JDBC. It needs h2.jar on the class path.
 *
 * <p>"H2Load ROUNDS" fills a table, then runs rounds of fixed work that leave its size as it is, and prints each one's
 * time as "round N MICROSECONDS us". With no argument it is driven: "round" replies with that time, and "fill ROWS"
 * adds rows.
 */
public final class H2Load {
    private static final int FIRST_ROWS = 20_000;
    private static final int ORDERS_PER_CUSTOMER = 20;
    private static final int TRANSACTIONS_PER_ROUND = 500;

    private final Connection database;
    private final PreparedStatement insert;
    private final PreparedStatement update;
    private final PreparedStatement report;
    private final Random random = new Random(1);
    private int rows;

    private H2Load(Connection database) throws SQLException {
        this.database = database;
        try (Statement statement = database.createStatement()) {
            statement.execute("CREATE TABLE orders (id INT PRIMARY KEY, customer INT, cents BIGINT, note VARCHAR)");
            statement.execute("CREATE INDEX by_customer ON orders (customer)");
        }
        insert = database.prepareStatement("INSERT INTO orders VALUES (?, ?, ?, ?)");
        update = database.prepareStatement("UPDATE orders SET cents = cents + 1, note = ? WHERE id = ?");
        report = database.prepareStatement("SELECT id, UPPER(note) FROM orders WHERE customer = ? ORDER BY cents");
        fill(FIRST_ROWS);
    }

    private static String note(int id) {
        return ("order " + id + "; ").repeat(10 + id % 150);
    }

    private void fill(int count) throws SQLException {
        for (int end = rows + count; rows < end; rows++) {
            insert.setInt(1, rows);
            insert.setInt(2, rows / ORDERS_PER_CUSTOMER);
            insert.setLong(3, rows * 31L % 10_000);
            insert.setString(4, note(rows));
            insert.executeUpdate();
        }
    }

    private void transact(int id) throws SQLException {
        update.setString(1, note(id));
        update.setInt(2, id);
        update.executeUpdate();
        report.setInt(1, id / ORDERS_PER_CUSTOMER);
        boolean found = false;
        try (ResultSet orders = report.executeQuery()) {
            while (orders.next()) {
                found |= orders.getString(2).startsWith("ORDER " + id + ";");
            }
        }
        if (!found) {
            throw new IllegalStateException("order " + id + " is missing from its customer's report");
        }
        database.commit();
    }

    /** Returns the microseconds that it took. */
    private long round() throws SQLException {
        long start = System.nanoTime();
        database.setAutoCommit(false);
        for (int i = 0; i < TRANSACTIONS_PER_ROUND; i++) {
            transact(random.nextInt(rows));
        }
        database.setAutoCommit(true);
        return (System.nanoTime() - start) / 1000;
    }

    public static void main(String[] args) throws Exception {
        try (Connection database = DriverManager.getConnection("jdbc:h2:mem:load")) {
            H2Load load = new H2Load(database);
            if (args.length == 0) {
                new Driver()
                    .action("fill", arguments -> load.fill(arguments[0]))
                    .query("round", arguments -> load.round())
                    .serve();
                return;
            }
            for (int i = 1; i <= Integer.parseInt(args[0]); i++) {
                System.out.println("round " + i + " " + load.round() + " us");
            }
        }
    }
}
