import java.util.ArrayDeque;
import java.util.LinkedList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.locks.LockSupport;

/**
 * A service that works on its own thread, beside 10 MB a second of garbage. "orders", "audits" and "cache" each take
 * the kilobytes a second to allocate from then on: the first two leak them, and the third keeps its last 8 MB.
 * "fill" keeps so many megabytes at once.
 */
public final class Patient {
    private static final int TICKS_PER_SECOND = 100;
    private static final int CACHE_ENTRIES = 8000;
    private static final int PAYLOAD = 960; // with its header and a list's node, 1,000 bytes

    private static final List<byte[]> ORDERS = new LinkedList<>();
    private static final List<byte[]> AUDITS = new LinkedList<>();
    private static final List<byte[]> STOCK = new LinkedList<>();
    private static final Queue<byte[]> CACHE = new ArrayDeque<>();

    private static volatile int orders;
    private static volatile int audits;
    private static volatile int lookups;
    private static volatile Object page;

    private Patient() {}

    private static void order() {
        ORDERS.add(new byte[PAYLOAD]); // order
    }

    private static void audit() {
        AUDITS.add(new byte[PAYLOAD]); // audit
    }

    private static void lookUp() {
        CACHE.add(new byte[PAYLOAD]);
        if (CACHE.size() > CACHE_ENTRIES) {
            CACHE.remove();
        }
    }

    private static void repeat(int times, Runnable step) {
        for (int i = 0; i < times; i++) {
            step.run();
        }
    }

    private static void work() {
        for (long due = System.nanoTime(); true; due += 1_000_000_000L / TICKS_PER_SECOND) {
            LockSupport.parkNanos(due - System.nanoTime());
            repeat(orders / TICKS_PER_SECOND, Patient::order);
            repeat(audits / TICKS_PER_SECOND, Patient::audit);
            repeat(lookups / TICKS_PER_SECOND, Patient::lookUp);
            repeat(100, () -> page = new byte[1000]);
        }
    }

    public static void main(String[] args) throws Exception {
        repeat(CACHE_ENTRIES, Patient::lookUp);
        Thread worker = new Thread(Patient::work, "worker");
        worker.setDaemon(true);
        worker.start();
        new Driver()
            .action("orders", arguments -> orders = arguments[0])
            .action("audits", arguments -> audits = arguments[0])
            .action("cache", arguments -> lookups = arguments[0])
            .action("fill", arguments -> repeat(arguments[0] * 1000, () -> STOCK.add(new byte[PAYLOAD])))
            .serve();
    }
}
