import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/**
 * A small web shop with three habits that look alike on a graph of the heap: a leak, a bounded cache and churn.
 * Usage: Shop [SECONDS], 20 by default. It leaks about 10 MiB a second.
 */
public final class Shop {
    private static final int VISITS_PER_SECOND = 1500;
    private static final int PRODUCTS = 100_000;

    private final Sessions sessions = new Sessions();
    private final Thumbnails thumbnails = new Thumbnails();
    private final Random random = new Random(1);
    private long bytesServed;

    private void visit(long visitor) {
        sessions.open(visitor);
        List<Integer> shown = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            int product = random.nextInt(PRODUCTS);
            shown.add(product);
            bytesServed += thumbnails.get(product).length;
        }
        bytesServed += Pages.render(visitor, shown).length;
        // The bug: only buyers have their session closed, and the others' never expire.
        if (random.nextInt(8) == 0) {
            sessions.close(visitor);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        long visits = VISITS_PER_SECOND * (args.length > 0 ? Long.parseLong(args[0]) : 20);
        Shop shop = new Shop();
        System.out.println("The shop is open.");
        long start = System.nanoTime();
        for (long visitor = 0; visitor < visits; visitor++) {
            shop.visit(visitor);
            TimeUnit.NANOSECONDS.sleep(start + visitor * (1_000_000_000L / VISITS_PER_SECOND) - System.nanoTime());
        }
    }

    /** The leak. */
    private static final class Sessions {
        private final Map<Long, long[]> browsingHistory = new HashMap<>();

        void open(long visitor) {
            browsingHistory.put(visitor, new long[1000]);
        }

        void close(long visitor) {
            browsingHistory.remove(visitor);
        }
    }

    /** The bounded cache: it fills to about 30 MiB and stays there. */
    private static final class Thumbnails {
        private static final int CAPACITY = 8000;

        private final Map<Integer, byte[]> byLastUse = new LinkedHashMap<>(16, 0.75f, true);

        byte[] get(int product) {
            byte[] thumbnail = byLastUse.computeIfAbsent(product, Thumbnails::draw);
            if (byLastUse.size() > CAPACITY) {
                byLastUse.remove(byLastUse.keySet().iterator().next());
            }
            return thumbnail;
        }

        private static byte[] draw(int product) {
            return new byte[3000 + product % 2000];
        }
    }

    /** The churn: it allocates the most and keeps nothing. */
    private static final class Pages {
        static byte[] render(long visitor, List<Integer> products) {
            StringBuilder page = new StringBuilder("<h1>Picked for visitor " + visitor + "</h1>");
            for (int product : products) {
                page.append(("<p>A review of product " + product + "</p>").repeat(150));
            }
            return page.toString().getBytes(StandardCharsets.UTF_8);
        }
    }
}
