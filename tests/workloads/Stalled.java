import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Millions of small objects under one static field, and a thread that notices when it is kept from running. The
 * argument is the shape: "array", "map" or "linked". "fill THOUSANDS" adds that many objects of about 50 bytes each.
 * "stall" replies with the microseconds of the longest stall since the last such reply.
 */
public final class Stalled {
    private static final Collection<Item> ARRAY = new ArrayList<>();
    private static final Map<Long, Item> MAP = new HashMap<>();
    private static final Collection<Item> LINKED = new LinkedList<>();
    private static final AtomicLong LONGEST_NS = new AtomicLong();

    private static final class Item {
        final long id;
        final byte[] data;

        Item(long id, int bytes) {
            this.id = id;
            data = new byte[bytes];
        }
    }

    private Stalled() {}

    /** Returns how many objects it added. */
    private static int add(String shape, long id) {
        switch (shape) {
            case "array":
                ARRAY.add(new Item(id, 56));
                return 2;
            case "map":
                MAP.put(id * 0x9e3779b97f4a7c15L, new Item(id, 96));
                return 4;
            case "linked":
                LINKED.add(new Item(id, 88));
                return 3;
            default:
                throw new IllegalArgumentException("no shape " + shape);
        }
    }

    private static void watch() {
        for (long last = System.nanoTime(); ; ) {
            LockSupport.parkNanos(200_000);
            long now = System.nanoTime();
            LONGEST_NS.accumulateAndGet(now - last, Math::max);
            last = now;
        }
    }

    public static void main(String[] args) throws Exception {
        Thread watcher = new Thread(Stalled::watch, "watcher");
        watcher.setDaemon(true);
        watcher.start();
        new Driver().action("fill", arguments -> {
            long id = ARRAY.size() + MAP.size() + LINKED.size();
            for (long objects = 0; objects < arguments[0] * 1000L; id++) {
                objects += add(args[0], id);
            }
        }).query("stall", arguments -> {
            Thread.sleep(20); // for the watcher to see the end of a pause that has just been
            return LONGEST_NS.getAndSet(0) / 1000;
        }).serve();
    }
}
